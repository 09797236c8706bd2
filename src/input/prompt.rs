//! A line of typed text: an amount for the tool at work, or a name for a part.

use winit::keyboard::{Key, NamedKey};

use crate::editor::{Command, Quantity};
use crate::formats::metres_in;
use crate::formats::text::excerpt;

/// No amount or name needs more characters.
const LONGEST: usize = 100;

pub(crate) struct Prompt {
    /// Nothing for a name.
    quantity: Option<Quantity>,
    is_metric: bool,
    typed: String,
    /// Why Enter did not take it.
    complaint: Option<String>,
}

/// What a key has done to a prompt.
pub(crate) struct Typed {
    pub command: Option<Command>,
    pub is_closed: bool,
}

/// A number as people type it, with a point or a comma, and perhaps a unit. Lengths come back in the project's unit.
pub(crate) fn parse_amount(text: &str, quantity: Quantity, is_metric: bool) -> Result<f64, String> {
    let text = text.trim().replace(',', ".").replace('−', "-");
    let (number, unit) =
        text.split_at(text.trim_end_matches(|c: char| !c.is_ascii_digit() && c != '.').len());
    let number = number.parse().ok().filter(|number: &f64| number.is_finite());
    let number = number.ok_or(format!("`{}` is not a number", excerpt(&text)))?;
    let is_length = !matches!(quantity, Quantity::Angle | Quantity::Factor);
    match (quantity, unit.trim()) {
        (_, "") | (Quantity::Angle, "°" | "deg") => Ok(number),
        (Quantity::Factor, "%") => Ok(number / 100.0),
        (_, "units") if is_length && !is_metric => Ok(number),
        (_, unit) => match metres_in(unit).filter(|_| is_length) {
            Some(metres) if is_metric || quantity == Quantity::TrueLength => Ok(number * metres),
            Some(_) => {
                Err("The project has no scale yet: leave out the unit, or use Scene > Scale the project"
                    .into())
            }
            None if is_length => Err(format!("`{}` is not one of mm, cm, m, in and ft", excerpt(unit))),
            None => Err(format!("`{}` is not a unit of this amount", excerpt(unit))),
        },
    }
}

impl Prompt {
    pub fn for_name() -> Self {
        Self { quantity: None, is_metric: false, typed: String::new(), complaint: None }
    }

    /// The prompt that a key opens, if it is one that a number can begin with.
    pub fn for_amount(key: &Key, quantity: Quantity, is_metric: bool) -> Option<Self> {
        let begins_number = key.to_text()?.starts_with(|c: char| c.is_ascii_digit() || ".,-".contains(c));
        begins_number.then(|| Self { quantity: Some(quantity), is_metric, ..Self::for_name() })
    }

    pub fn is_for_amount(&self) -> bool {
        self.quantity.is_some()
    }

    fn amount(&self, quantity: Quantity) -> Result<Command, String> {
        let parse = |text: &str| parse_amount(text, quantity, self.is_metric);
        match self.typed.split_once([';', 'x', '×', '*']).filter(|_| quantity == Quantity::Size) {
            Some((width, height)) => Ok(Command::Size([parse(width)?, parse(height)?])),
            None => parse(&self.typed).map(Command::Amount),
        }
    }

    /// The tool follows an amount as it is typed.
    pub fn key(&mut self, key: &Key) -> Typed {
        let closed = |command| Typed { command, is_closed: true };
        let open = |command| Typed { command, is_closed: false };
        self.complaint = None;
        match (key, self.quantity) {
            (Key::Named(NamedKey::Escape), quantity) => return closed(quantity.map(|_| Command::Cancel)),
            (Key::Named(NamedKey::Enter), None) => {
                return closed(Some(Command::NamePart(self.typed.clone())));
            }
            (Key::Named(NamedKey::Enter), Some(quantity)) => {
                self.complaint = self.amount(quantity).err();
                return if self.complaint.is_some() { open(None) } else { closed(Some(Command::Confirm)) };
            }
            (Key::Character(letter), Some(quantity))
                if quantity != Quantity::Size
                    && let Some(axis) = "xyz".find(&letter.to_lowercase()) =>
            {
                return open(Some(Command::Axis(axis as u8)));
            }
            (Key::Named(NamedKey::Backspace), _) => _ = self.typed.pop(),
            _ if self.typed.len() >= LONGEST => {}
            _ => self.typed.extend(key.to_text().unwrap_or_default().chars().filter(|c| !c.is_control())),
        }
        let command = self.quantity.map(|quantity| self.amount(quantity).unwrap_or(Command::NoAmount));
        Typed { is_closed: command.is_some() && self.typed.is_empty(), command }
    }

    pub fn is_refused(&self) -> bool {
        self.complaint.is_some()
    }

    pub fn line(&self) -> String {
        let question = match self.quantity {
            None => "Name of the part:",
            Some(Quantity::TrueLength) => "True length, in metres or as 74mm:",
            Some(Quantity::Length) if self.is_metric => "Length, in metres or as 30cm:",
            Some(Quantity::Length) => "Length, in the project's units:",
            Some(Quantity::Size) => "Width;height:",
            Some(Quantity::Angle) => "Degrees:",
            Some(Quantity::Factor) => "Factor:",
        };
        format!("{question}\t{}_  {}", self.typed, self.complaint.as_deref().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn amounts_are_read_as_people_type_them() {
        for text in ["-0.3", "-,3", " -30 cm", "−300MM", "-.3m"] {
            assert!((parse_amount(text, Quantity::Length, true).unwrap() + 0.3).abs() < 1e-12, "{text}");
        }
        assert_eq!(parse_amount("50%", Quantity::Factor, true), Ok(0.5));
        assert!(parse_amount("3m", Quantity::Length, false).unwrap_err().contains("no scale"));
        assert!(parse_amount("3m", Quantity::Angle, true).is_err());
        assert!(parse_amount("1e999", Quantity::Length, true).is_err());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_text_is_a_finite_amount_or_refused(text in "[-−0-9.,em°% ]{0,8}\\PC{0,2}") {
            prop_assert!(parse_amount(&text, Quantity::Length, true).map_or(true, f64::is_finite));
        }
    }
}
