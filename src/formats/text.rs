//! Lines and fields of text files, with line numbers for messages.

use std::borrow::Cow;
use std::str::FromStr;

use glam::DVec3;
use serde::de::DeserializeOwned;

use super::Malformed;

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Every line with its number from 1, whichever way lines end.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// The lines that are neither blank nor `#` comments.
pub(crate) fn records(text: &str) -> impl Iterator<Item = Fields<'_>> {
    lines(text)
        .map(|(line, rest)| Fields { line, rest: rest.trim() })
        .filter(|fields| !fields.rest.is_empty() && !fields.rest.starts_with('#'))
}

pub(crate) fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, Malformed> {
    toml::from_str(text).map_err(|error| match error.span().and_then(|span| text.get(..span.start)) {
        Some(before) => Malformed::at_line(before.matches('\n').count() + 1, error.message()),
        None => Malformed::new(error.message()),
    })
}

/// One line as a JSON value.
pub(crate) fn from_json<T: DeserializeOwned>(line: &Fields) -> Result<T, Malformed> {
    serde_json::from_str(line.rest).map_err(|error| {
        let message = error.to_string();
        line.error(message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause))
    })
}

/// A short, printable piece of a user's text, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(40).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect()
}

/// What is left of one line, read field by field between white space.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a> {
    pub line: usize,
    pub rest: &'a str,
}

impl<'a> Fields<'a> {
    pub fn error(&self, cause: impl std::fmt::Display) -> Malformed {
        Malformed::at_line(self.line, cause)
    }

    pub fn word(&mut self, what: &str) -> Result<&'a str, Malformed> {
        if self.rest.is_empty() {
            return Err(self.error(format_args!("it ends before {what}; the file may be cut off")));
        }
        let (word, rest) = self.rest.split_once(char::is_whitespace).unwrap_or((self.rest, ""));
        self.rest = rest.trim_start();
        Ok(word)
    }

    pub fn parse<T: FromStr>(&mut self, what: &str) -> Result<T, Malformed> {
        let word = self.word(what)?;
        word.parse().map_err(|_| self.error(format_args!("expected {what}, found `{}`", excerpt(word))))
    }

    /// A finite number. Fields are split by white space, so a comma inside one can only be a decimal mark.
    pub fn number(&mut self, what: &str) -> Result<f64, Malformed> {
        let word = self.word(what)?;
        let value =
            word.parse().or_else(|_| word.replace(',', ".").parse()).ok().filter(|v: &f64| v.is_finite());
        value.ok_or_else(|| self.error(format_args!("expected {what}, found `{}`", excerpt(word))))
    }

    pub fn vector(&mut self, what: &str) -> Result<DVec3, Malformed> {
        Ok(DVec3::new(self.number(what)?, self.number(what)?, self.number(what)?))
    }
}

/// A whole text, read field by field with no regard to its lines.
pub(crate) struct Words<'a> {
    line: Fields<'a>,
    later: Box<dyn Iterator<Item = Fields<'a>> + 'a>,
}

impl<'a> Words<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { line: Fields { line: 1, rest: "" }, later: Box::new(records(text)) }
    }

    /// The line that holds the next field.
    pub fn ahead(&mut self) -> &mut Fields<'a> {
        if self.line.rest.is_empty() {
            self.line = self.later.next().unwrap_or(self.line);
        }
        &mut self.line
    }

    pub fn numbers<const N: usize>(&mut self, what: &str) -> Result<[f64; N], Malformed> {
        let mut numbers = [0.0; N];
        numbers.iter_mut().try_for_each(|number| self.ahead().number(what).map(|value| *number = value))?;
        Ok(numbers)
    }
}
