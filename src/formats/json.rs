//! JSON as Python and C++ programs write it: with comments, and with NaN for what they could not work out.

use serde_json::Value;

use super::Malformed;

/// A number that is not finite becomes null.
pub(super) fn parse(text: &str) -> Result<Value, Malformed> {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['"', '/', 'N', 'I']) {
        plain.push_str(&rest[..start]);
        rest = &rest[start..];
        let through = |ending: &str| rest[2..].find(ending).map_or(rest.len(), |at| 2 + at + ending.len());
        let length = if rest.starts_with('"') {
            let length = string_length(rest);
            plain.push_str(&rest[..length]);
            length
        } else if rest.starts_with("//") || rest.starts_with("/*") {
            let length = through(if rest.starts_with("//") { "\n" } else { "*/" });
            // Messages count lines.
            plain.extend(rest[..length].matches('\n'));
            length
        } else if let Some(word) = ["NaN", "Infinity"].into_iter().find(|word| rest.starts_with(word)) {
            plain.truncate(plain.trim_end_matches('-').len());
            plain.push_str("null");
            word.len()
        } else {
            break;
        };
        rest = &rest[length..];
    }
    serde_json::from_str(&(plain + rest)).map_err(Malformed::new)
}

/// With both of its quotes.
fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let is_end = |byte: u8| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    text.bytes().position(is_end).map_or(text.len(), |last| last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_nan_are_stepped_over_but_not_inside_strings() {
        let text = "// made by \"ngp\n{\"a\": [NaN, -Infinity, /* NaN */ 1], \"b\": \"c:\\\\\", \"c\": \"//NaN\\\"é\"}";
        assert_eq!(parse(text), Ok(serde_json::json!({"a": [null, null, 1], "b": "c:\\", "c": "//NaN\"é"})));
    }
}
