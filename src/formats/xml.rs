//! XML, with a limit on its depth and with line numbers for messages.

use roxmltree::{Document, Node};

use super::Malformed;

/// The parser recurses, and no real file is a tenth as deep.
const DEEPEST: usize = 200;

pub(crate) fn parse(text: &str) -> Result<Document<'_>, Malformed> {
    let steps = text.split('<').skip(1).map(|tag| match tag.split('>').next().unwrap_or_default() {
        closing if closing.starts_with('/') => -1,
        other => isize::from(!other.ends_with('/') && !other.starts_with(['?', '!'])),
    });
    if steps
        .scan(0, |depth, step| Some(std::mem::replace(depth, (*depth + step).max(0))))
        .any(|depth| depth > DEEPEST as isize)
    {
        return Err(Malformed(format!("its elements nest deeper than the limit of {DEEPEST}")));
    }
    Document::parse(text.trim_start()).map_err(Malformed::new)
}

pub(crate) fn error_at(node: Node, cause: impl std::fmt::Display) -> Malformed {
    Malformed::at_line(node.document().text_pos_at(node.range().start).row as usize, cause)
}
