//! The events of one poll, as the one string that crosses to JavaScript.
//!
//! It is a JSON array, left out if empty. But most polls of a stream give one delta and nothing else, and writing and parsing
//! that as JSON was a fifth of a stream's cost. So a delta that comes first follows the array as it is:
//! its kind, id, name, edits and text, each after a NUL, which JSON never holds.

use crate::event::Event;
use crate::json::{Encode, Writer};

#[derive(Default)]
pub struct Batch {
    first: String,
    rest: Writer,
}

impl Batch {
    pub fn push(&mut self, event: &Event) {
        let is_empty = self.first.is_empty() && self.rest.text().is_empty();
        let (kind, id, name, delta) = match event {
            Event::TextDelta(delta) => ("t", "", "", delta),
            Event::ReasoningDelta(delta) => ("r", "", "", delta),
            Event::ToolArgsDelta { id, name, delta } => ("a", id.as_str(), name.as_str(), delta),
            _ => return self.push_json(event),
        };
        if !is_empty || id.bytes().chain(name.bytes()).any(|byte| byte == 0) {
            return self.push_json(event);
        }
        for field in [kind, id, name, delta.edits.as_deref().unwrap_or_default(), &delta.text] {
            self.first.push('\0');
            self.first.push_str(field);
        }
    }

    pub fn push_json(&mut self, event: &dyn Encode) {
        event.encode(&mut self.rest);
    }

    /// Empties the batch. The text is empty if it had no event.
    pub fn take(&mut self) -> String {
        let (first, rest) = (self.first.as_str(), self.rest.text());
        let batch = if rest.is_empty() { first.to_owned() } else { ["[", rest, "]", first].concat() };
        self.first.clear();
        self.rest.clear();
        batch
    }
}
