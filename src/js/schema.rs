//! A schema: its JSON Schema, and a Standard Schema's own validation.

use std::rc::Rc;

use serde::Deserialize;

use super::bridge::{Callback, Thrown};
use super::events::Held;
use crate::json::{self, Document, Json};
use crate::message::JsonText;
use crate::tool::{Issue, Schema, Validator};

#[derive(Deserialize)]
pub struct SchemaOptions {
    json: String,
    validate: Option<Callback>,
}

impl From<SchemaOptions> for Schema {
    fn from(options: SchemaOptions) -> Self {
        Self::new(&options.json, options.validate.map(validator))
    }
}

/// Notes that JavaScript holds the original of `value`, if `envelope` says so.
pub fn with_held(value: JsonText, envelope: Json) -> JsonText {
    match envelope.get("held").count() {
        Some(index) => value.with_original(Rc::new(Held(index))),
        None => value,
    }
}

fn validator(validate: Callback) -> Validator {
    Rc::new(move |value| validate.ask(&json::encode(value), read_verdict))
}

/// The function gives an envelope, `{ issues }`, or `{ unusable }` for a value that has no JSON form.
fn read_verdict(reply: Result<String, Thrown>) -> Result<JsonText, Vec<Issue>> {
    let only_issue = |message| vec![Issue { path: String::new(), message }];
    let reply = reply.map_err(|thrown| only_issue(thrown.message))?;
    let document = Document::parse(&reply).map_err(|error| only_issue(error.to_string()))?;
    let verdict = document.root();
    let (value, issues, unusable) = (verdict.get("value"), verdict.get("issues"), verdict.get("unusable"));
    if unusable.is_set() {
        return Err(only_issue(format!("what its schema made of it cannot be used: {}", unusable.text())));
    }
    if issues.is_set() {
        return Err(issues.items().map(read_issue).collect());
    }
    Ok(with_held(JsonText::or_null(value), verdict))
}

fn read_issue(issue: Json) -> Issue {
    let mut path = String::new();
    for step in issue.get("path").items() {
        path += &step.count().map_or_else(|| format!(".{}", step.text()), |index| format!("[{index}]"));
    }
    Issue { path, message: issue.get("message").text().into_owned() }
}
