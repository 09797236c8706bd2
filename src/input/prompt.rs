//! A line of typed text that completes a command.

use winit::keyboard::{Key, NamedKey};

use crate::editor::Command;
use crate::formats::parse_length;

pub(crate) struct Prompt {
    wants_length: bool,
    typed: String,
}

impl Prompt {
    /// The prompt for a command that a keyboard can say more about.
    pub fn for_command(command: &Command) -> Option<Self> {
        matches!(command, Command::DialLength | Command::NamePart(_))
            .then(|| Self { wants_length: *command == Command::DialLength, typed: String::new() })
    }

    /// What a key leaves open, or else what was asked for.
    pub fn key(mut self, key: &Key) -> Result<Self, Option<Command>> {
        match key {
            Key::Named(NamedKey::Escape) => return Err(None),
            Key::Named(NamedKey::Enter) if !self.wants_length => {
                return Err(Some(Command::NamePart(self.typed)));
            }
            Key::Named(NamedKey::Enter) if let Ok(metres) = parse_length(&self.typed) => {
                return Err(Some(Command::SetLength(metres)));
            }
            Key::Named(NamedKey::Backspace) => _ = self.typed.pop(),
            _ => self.typed.extend(key.to_text().unwrap_or_default().chars().filter(|c| !c.is_control())),
        }
        Ok(self)
    }

    pub fn line(&self) -> String {
        let question = if self.wants_length { "True length, as 1.2m or 74mm:" } else { "Name of the part:" };
        format!("{question}\t{}_", self.typed)
    }
}
