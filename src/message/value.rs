//! A value on its way to or from the caller's code.

use crate::json::{Encode, Json, Raw, Writer};

#[derive(Debug, Clone, Default)]
pub struct Value {
    pub json: String,
    /// The original, where JSON may not do it justice: a schema can turn a string into a `Date`.
    held: Option<u64>,
}

impl Value {
    pub fn new(json: String) -> Self {
        Self { json, held: None }
    }

    pub fn read(envelope: Json) -> Self {
        let value = envelope.get("value");
        let json = if value.is_set() { value.to_json() } else { "null".to_owned() };
        Self { json, held: envelope.get("held").count() }
    }
}

impl Encode for Value {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            match self.held {
                Some(held) => out.field("held", held),
                None => out.field("value", Raw(&self.json)),
            };
        });
    }
}
