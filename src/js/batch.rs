//! The events of one poll, as the one string that crosses to JavaScript.
//!
//! It is a JSON array, left out if empty. But most polls of a stream give one delta and nothing else, and writing and parsing
//! that as JSON was a fifth of a stream's cost. So a delta that comes first follows the array as it is:
//! its kind, id, name, edits and text, each after a NUL, which JSON never holds.

use crate::event::{Delta, Event};
use crate::json::Writer;

#[derive(Default)]
pub struct Batch {
    first: String,
    rest: Writer,
}

impl Batch {
    pub fn push(&mut self, event: &Event) {
        let is_empty = self.first.is_empty() && self.rest.text().is_empty();
        let Event::Delta(delta, edits) = *event else { return self.rest.value(event) };
        let (kind, id, name, text) = match delta {
            Delta::Text(text) => ("t", "", "", text),
            Delta::Reasoning(text) => ("r", "", "", text),
            Delta::Args { id, name, text } => ("a", id, name, text),
        };
        if !is_empty || id.bytes().chain(name.bytes()).any(|byte| byte == 0) {
            return self.rest.value(event);
        }
        for field in [kind, id, name, edits.unwrap_or_default(), text] {
            self.first.push('\0');
            self.first.push_str(field);
        }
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
