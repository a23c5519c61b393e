//! A text that arrives as JSON strings, which may part a surrogate pair.

use crate::json::{Json, Kind, Unescaper};

#[derive(Default)]
pub struct Growing {
    pub text: String,
    unescaper: Unescaper,
}

impl Growing {
    pub fn from_text(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Appends a JSON string, and gives what was added, if anything.
    pub fn push(&mut self, piece: Json) -> Option<&str> {
        let start = self.text.len();
        match piece.kind() {
            Kind::Absent | Kind::Null => {}
            Kind::String => self.unescaper.push(piece.escaped(), &mut self.text),
            // Some servers give arguments as the value itself.
            _ => self.text.push_str(&piece.to_json()),
        }
        self.text.get(start..).filter(|added| !added.is_empty())
    }

    pub fn finish(&mut self) -> String {
        self.unescaper.finish(&mut self.text);
        let mut text = std::mem::take(&mut self.text);
        text.shrink_to_fit();
        text
    }
}
