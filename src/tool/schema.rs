//! Checks values against a JSON Schema here, or by a schema library's own code.

use std::rc::Rc;

use futures::future::LocalBoxFuture;

use crate::host::{Host, Millis};
use crate::json::Document;
use crate::json::schema::validate;
use crate::message::JsonText;
use crate::wait::within;

const MOST_ISSUES: usize = 10;

/// A schema library's own validation, which also applies its defaults and transforms.
pub type Validator = Rc<dyn Fn(&JsonText) -> LocalBoxFuture<'static, Result<JsonText, Vec<Issue>>>>;

pub struct Issue {
    /// Within the value, as in `.rows[2].id`.
    pub path: String,
    pub message: String,
}

#[derive(Clone)]
pub struct Schema {
    json: Rc<str>,
    validator: Option<Validator>,
}

impl Schema {
    pub fn new(json: &str, validator: Option<Validator>) -> Self {
        Self { json: json.into(), validator }
    }

    pub fn plain(json: &str) -> Self {
        Self::new(json, None)
    }

    /// The JSON Schema that a model is shown.
    pub fn json(&self) -> &Rc<str> {
        &self.json
    }

    pub fn has_validator(&self) -> bool {
        self.validator.is_some()
    }

    /// The value as the schema gives it back, or its problems, one to a line, with paths that start with `name`.
    pub async fn check(
        &self,
        value: JsonText,
        name: &str,
        host: &Rc<dyn Host>,
        timeout: Millis,
    ) -> Result<JsonText, String> {
        let Some(validator) = &self.validator else {
            let (schema, document) = (Document::trusted(&self.json), Document::trusted(value.as_str()));
            let problems = validate(schema.root(), document.root(), name, host);
            return if problems.is_empty() { Ok(value) } else { Err(problems.join("\n")) };
        };
        let verdict = within(&**host, timeout, validator(&value)).await;
        verdict.ok_or_else(|| format!("{name}: its validation timed out after {timeout} ms"))?.map_err(
            |issues| {
                let lines =
                    issues.iter().take(MOST_ISSUES).map(|it| format!("{name}{}: {}", it.path, it.message));
                lines.collect::<Vec<_>>().join("\n")
            },
        )
    }
}
