//! Where a step is in its workflow, which gives it its key in the history and its name in events.

use std::cell::RefCell;
use std::rc::Rc;

use crate::scope::Scopes;
use crate::substring;

#[derive(Clone, Default)]
pub struct StepPath {
    /// Such as `/2/:research`. It is distinct for each step, round and item, and the same when a run is resumed.
    pub key: String,
    /// What the step is called if it has no name of its own: its key in an object, or its number.
    pub label: String,
    /// The numbers of the items that it works on, such as ` #3 #1`.
    pub item_numbers: String,
    /// The labels on all that the steps of the innermost item have seen. The item's error may quote any of it.
    pub seen: Rc<RefCell<Scopes>>,
}

impl StepPath {
    pub fn numbered(&self, index: u64, label: &str) -> Self {
        self.below(&index.to_string(), label)
    }

    pub fn named(&self, name: &str) -> Self {
        self.below(&key_part(name), name)
    }

    pub fn item(&self, index: u64) -> Self {
        let item_numbers = format!("{} #{}", self.item_numbers, index + 1);
        Self { item_numbers, ..self.numbered(index, &self.label) }
    }

    /// A key says more than a step's own name, and that more than a number.
    pub fn name_of(&self, own_name: &str) -> String {
        let is_numbered = self.label.bytes().next().is_none_or(|first| first.is_ascii_digit());
        let name = if is_numbered && !own_name.is_empty() { own_name } else { &self.label };
        let numbers = if name.is_empty() { self.item_numbers.trim_ascii_start() } else { &self.item_numbers };
        format!("{name}{numbers}")
    }

    fn below(&self, part: &str, label: &str) -> Self {
        Self { key: format!("{}/{part}", self.key), label: label.to_owned(), ..self.clone() }
    }
}

/// A step's name within a key, where it can pass neither for a number nor for two parts.
pub fn key_part(name: &str) -> String {
    format!(":{}", substring::replace(&substring::replace(name, "~", "~0"), "/", "~1"))
}
