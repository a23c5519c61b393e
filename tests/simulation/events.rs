//! A run's events, out of their `child` wrappers.

use serde_json::Value;

pub struct Event<'a> {
    /// The id of the innermost child. Empty for the top run.
    pub child: &'a str,
    /// How many wrappers it had.
    pub depth: usize,
    pub kind: &'a str,
    pub fields: &'a Value,
}

impl<'a> Event<'a> {
    fn unwrap(mut fields: &'a Value) -> Self {
        let (mut child, mut depth) = ("", 0);
        while let Some(inner) = fields.get("event") {
            (child, fields, depth) = (fields["id"].as_str().unwrap(), inner, depth + 1);
        }
        Self { child, depth, kind: fields["type"].as_str().unwrap(), fields }
    }

    pub fn text(&self, key: &str) -> &'a str {
        self.fields[key].as_str().unwrap_or_default()
    }
}

pub fn flatten(events: &[Value]) -> Vec<Event<'_>> {
    events.iter().map(Event::unwrap).collect()
}
