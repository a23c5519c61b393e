//! What came of a call.

use serde::Serialize;

use super::{Content, ContentJson, JsonText, ToolResult};
use crate::error::{Code, Result};
use crate::json::{self, Document, Json, Path, Raw};
use crate::read;

/// In bytes of JSON. It leaves room for a scanned document, as base64.
const MAX_RESULT: usize = 32 << 20;

/// What a tool returns. The model receives a string unchanged, and any other value as JSON.
#[derive(Debug, Clone)]
pub struct ToolOutput {
    value: JsonText,
    /// Whether the value is a list of text, images and files.
    is_parts: bool,
    is_error: bool,
}

impl ToolOutput {
    /// A text for the model.
    pub fn text(text: &str) -> Self {
        Self::new(JsonText::string(text))
    }

    /// Any value that serde can write. Fails as [`JsonText::of`] does.
    pub fn json(value: &(impl Serialize + ?Sized)) -> Result<Self> {
        JsonText::of(value).map(Self::new)
    }

    /// Tells the model that the call failed, and why.
    pub fn error(text: &str) -> Self {
        Self::text(text).with_error(true)
    }

    /// The result, or the error's text as a string.
    pub fn value(&self) -> &JsonText {
        &self.value
    }

    /// Whether the call failed or was refused.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    pub(crate) fn new(value: JsonText) -> Self {
        if value.as_str().len() > MAX_RESULT {
            return Self::too_large();
        }
        Self { value, is_parts: false, is_error: false }
    }

    pub(crate) fn is_parts(&self) -> bool {
        self.is_parts
    }

    pub(crate) fn with_error(self, is_error: bool) -> Self {
        Self { is_error, ..self }
    }

    pub(crate) fn map_value(self, change: impl FnOnce(JsonText) -> JsonText) -> Self {
        Self { value: change(self.value), ..self }
    }

    /// With `is_exact`, a string that is itself JSON keeps its quotes, so that `from_result` can tell the two apart.
    pub(crate) fn content(&self, is_exact: bool) -> Content {
        let parts =
            self.is_parts.then(|| read::from_text::<ContentJson>(self.value.as_str(), "", Code::Internal));
        if let Some(Ok(parts)) = parts {
            return parts.into();
        }
        let text = self.value.to_plain_text();
        let is_string = self.value.as_str().starts_with('"');
        let keeps_quotes = is_exact && is_string && !self.is_error && json::is_json(&text);
        Content::Text(if keeps_quotes { self.value.as_str().to_owned() } else { text })
    }

    /// The reverse of `content`. Without `is_exact`, a string that is itself JSON cannot be told from that value.
    pub(crate) fn from_result(result: &ToolResult, is_exact: bool) -> Self {
        let is_value = |text: &str| (is_exact || !text.starts_with('"')) && json::is_json(text);
        let value = match &result.content {
            Content::Text(text) if !result.is_error && is_value(text) => text.clone(),
            content => json::encode(content),
        };
        let is_parts = matches!(result.content, Content::Parts(_));
        Self { value: JsonText::new(value), is_parts, is_error: result.is_error }
    }

    /// As the record of a decision holds a result that the caller supplied.
    pub(crate) fn to_stored(&self) -> String {
        json::object(|out| {
            out.field("isParts", self.is_parts.then_some(true))
                .field("value", Raw(self.value.as_str()))
                .field("isError", self.is_error.then_some(true));
        })
    }

    pub(crate) fn parse_stored(text: &str) -> Self {
        match Document::parse(text) {
            Ok(document) => Self::from_stored(document.root()),
            Err(error) => Self::unusable(&error.to_string()),
        }
    }

    /// The tool has run by now, so what cannot be read becomes an error for the model, and fails nothing.
    pub(crate) fn from_stored(stored: Json) -> Self {
        if stored.raw().len() > MAX_RESULT {
            return Self::too_large();
        }
        if stored.get("unusable").is_set() {
            return Self::unusable(&stored.get("unusable").text());
        }
        let (value, is_parts) = (stored.get("value"), stored.get("isParts").is_true());
        let path = Path::Root("toolContent");
        if is_parts && let Err(error) = read::from_json::<ContentJson>(value, &path, Code::InvalidInput) {
            return Self::unusable(error.message());
        }
        let value = JsonText::or_null(value);
        Self { value, is_parts, is_error: stored.get("isError").is_true() }
    }

    pub(crate) fn unusable(reason: &str) -> Self {
        Self::error(&format!("The tool ran, but its result cannot be used: {reason}"))
    }

    fn too_large() -> Self {
        Self::unusable(&format!("it is over {} MB; ask for less", MAX_RESULT >> 20))
    }
}
