//! A value on its way to or from the caller's code.

use std::any::Any;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Code, Error, Result};
use crate::json::{self, Document, Json, Kind};

/// A JSON value, kept as its text so that its key order and its digits never change.
#[derive(Debug, Clone)]
pub struct JsonText {
    text: String,
    /// What the JSON was made from, where that says more: a JavaScript schema can turn a string into a `Date`.
    original: Option<Rc<dyn Any>>,
}

impl JsonText {
    /// Fails with `InvalidInput` if the value has no JSON form, or nests over 128 levels deep.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<Self> {
        let text = serde_json::to_string(value).map_err(|error| invalid(&error))?;
        Document::parse(&text).map_err(|error| invalid(&error))?;
        Ok(Self::new(text))
    }

    /// Fails with `InvalidInput` if the value is not a `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.text).map_err(|error| invalid(&error))
    }

    /// The JSON.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// `text` must be valid JSON.
    pub(crate) fn new(text: String) -> Self {
        Self { text, original: None }
    }

    /// A missing value is `null`.
    pub(crate) fn or_null(value: Json) -> Self {
        Self::new(if value.is_set() { value.to_json() } else { "null".to_owned() })
    }

    pub(crate) fn string(contents: &str) -> Self {
        Self::new(json::encode(contents))
    }

    pub(crate) fn with_original(self, original: Rc<dyn Any>) -> Self {
        Self { original: Some(original), ..self }
    }

    pub(crate) fn original<T: Any>(&self) -> Option<&T> {
        self.original.as_ref()?.downcast_ref()
    }

    pub(crate) fn into_string(self) -> String {
        self.text
    }

    /// As a model is given it: a string is itself, and anything else is its JSON.
    pub(crate) fn to_plain_text(&self) -> String {
        let document = Document::trusted(&self.text);
        match document.root().kind() {
            Kind::String => document.root().text().into_owned(),
            _ => self.text.clone(),
        }
    }
}

fn invalid(error: &dyn std::error::Error) -> Error {
    Error::new(Code::InvalidInput, error.to_string())
}
