//! What came of a call.

use crate::error::Code;
use crate::field::Field;
use crate::json::{self, Document, Json, Kind};
use crate::message::{Content, ContentJson, Value};

/// In bytes of JSON. It leaves room for a scanned document, as base64.
const MAX_RESULT: usize = 32 << 20;

#[derive(Clone)]
pub struct Outcome {
    pub value: Value,
    /// Whether the value is a list of parts, from `toolContent`.
    pub is_parts: bool,
    pub is_error: bool,
}

impl Outcome {
    pub fn text(text: &str) -> Self {
        Self::value(Value::new(json::encode(text)))
    }

    pub fn value(value: Value) -> Self {
        Self { value, is_parts: false, is_error: false }
    }

    pub fn error(text: &str) -> Self {
        Self { is_error: true, ..Self::text(text) }
    }

    /// Reads what the host made of a function's return value.
    pub fn parse(reply: &str) -> Self {
        match Document::parse(reply) {
            Ok(document) => Self::read(document.root()),
            Err(error) => Self::unusable(&error.to_string()),
        }
    }

    pub fn read(envelope: Json) -> Self {
        if envelope.raw().len() > MAX_RESULT {
            return Self::unusable(&format!("it is over {} MB; ask for less", MAX_RESULT >> 20));
        }
        if envelope.get("unusable").is_set() {
            return Self::unusable(&envelope.get("unusable").text());
        }
        let is_parts = envelope.get("isParts").is_true();
        let parts = Field::new(envelope.get("value"), "toolContent", Code::InvalidInput);
        if is_parts && let Err(error) = parts.read::<ContentJson>() {
            return Self::unusable(&error.message);
        }
        Self { value: Value::read(envelope), is_parts, is_error: envelope.get("isError").is_true() }
    }

    /// A string goes to the model as it is, and anything else as JSON.
    pub fn content(&self) -> Content {
        let document = Document::trusted(&self.value.json);
        let value = Field::new(document.root(), "", Code::InvalidInput);
        let content = (self.is_parts || value.json.kind() == Kind::String)
            .then(|| value.read::<ContentJson>().ok().map(Content::from));
        content.flatten().unwrap_or_else(|| Content::Text(self.value.json.clone()))
    }

    fn unusable(reason: &str) -> Self {
        Self::error(&format!("The tool ran, but its result cannot be used: {reason}"))
    }
}
