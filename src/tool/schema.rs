//! Checks values against a JSON Schema here, or against a Standard Schema in its own library.

use crate::error::{Handle, Result};
use crate::field::Field;
use crate::host::{Host, Millis};
use crate::json::schema::validate;
use crate::json::{self, Document, Json};
use crate::message::Value;
use crate::time::{before, deadline};

#[derive(Clone)]
pub struct Schema {
    /// The JSON Schema that a model is shown.
    pub json: String,
    /// A Standard Schema's own validation, which also applies its defaults and transforms.
    validate: Option<Handle>,
}

/// The host, and how long a schema's own validation, which may be async, is waited for.
#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub host: &'a dyn Host,
    pub timeout: Millis,
}

impl Schema {
    pub fn read(field: &Field) -> Result<Self> {
        Ok(Self { json: field.get("json").text()?, validate: field.get("validate").function()? })
    }

    pub fn plain(json: &str) -> Self {
        Self { json: json.to_owned(), validate: None }
    }

    pub fn read_optional(field: &Field) -> Result<Option<Self>> {
        if field.is_set() { Self::read(field).map(Some) } else { Ok(None) }
    }

    pub fn is_standard(&self) -> bool {
        self.validate.is_some()
    }

    /// The value as the schema gives it back, or its problems, one to a line.
    pub async fn check(
        &self,
        checker: Checker<'_>,
        value: Value,
        name: &str,
    ) -> std::result::Result<Value, String> {
        let Checker { host, timeout } = checker;
        let Some(function) = self.validate else {
            let (schema, document) = (Document::trusted(&self.json), Document::trusted(&value.json));
            let problems = validate(schema.root(), document.root(), name, host);
            return if problems.is_empty() { Ok(value) } else { Err(problems.join("\n")) };
        };
        let reply = before(host, deadline(host, timeout), host.call(function, &json::encode(&value))).await;
        let reply = reply.ok_or_else(|| format!("{name}: its validation timed out after {timeout} ms"))?;
        let reply = reply.map_err(|thrown| format!("{name}: {}", thrown.message))?;
        let document = Document::parse(&reply).map_err(|error| format!("{name}: {error}"))?;
        let (issues, unusable) = (document.root().get("issues"), document.root().get("unusable"));
        if unusable.is_set() {
            return Err(format!("{name}: what its schema made of it cannot be used: {}", unusable.text()));
        }
        if !issues.is_set() {
            return Ok(Value::read(document.root()));
        }
        let problems: Vec<_> = issues.items().take(10).map(|issue| describe(issue, name)).collect();
        Err(problems.join("\n"))
    }
}

fn describe(issue: Json, name: &str) -> String {
    let mut path = name.to_owned();
    for step in issue.get("path").items() {
        path = match step.count() {
            Some(index) => format!("{path}[{index}]"),
            None => format!("{path}.{}", step.text()),
        };
    }
    format!("{path}: {}", issue.get("message").text())
}
