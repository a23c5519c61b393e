//! Structured output. Whatever the provider promised, our own validation has the last word.

use super::Agent;
use crate::json::schema::find_inexact;
use crate::json::{Document, Json, Path};
use crate::message::{FinishReason, Value};
use crate::tool::Schema;
use crate::wire::{Reply, WRAPPER_KEY, needs_wrapper};

impl Agent {
    /// The schema that this reply must fit. Calls are not an answer yet, and a refusal never will be one.
    pub(super) fn schema_for(&self, reply: &Reply) -> Option<&Schema> {
        let is_exempt = reply.finish.is_refusal() || reply.finish == FinishReason::Unfinished;
        self.settings.output.as_ref().filter(|_| reply.message.calls.is_empty() && !is_exempt)
    }

    /// The answer's value, or its problems. `wraps` is whether its model is asked for a wrapper where one is needed.
    pub(super) async fn read_output(
        &self,
        schema: &Schema,
        text: &str,
        wraps: bool,
    ) -> Result<Value, String> {
        let document = Document::parse(unfenced(text))
            .map_err(|error| format!("output is not valid JSON, as {error}"))?;
        let root = document.root();
        if let Some(problem) = find_inexact(root, &Path::Root("output")) {
            return Err(problem);
        }
        let check = |value: Json| schema.check(self.checker(), Value::new(value.to_json()), "output");
        let (likely, other) = readings(root, schema, wraps);
        match (check(likely).await, other) {
            (Err(_), Some(other)) => check(other).await,
            (outcome, _) => outcome,
        }
    }
}

/// What in a reply is the answer, and what it is if that does not fit. Both may fit, so the order matters.
fn readings<'a>(root: Json<'a>, schema: &Schema, wraps: bool) -> (Json<'a>, Option<Json<'a>>) {
    let looks_wrapped = root.members().map(|(key, _)| key.is(WRAPPER_KEY)).eq([true]);
    if !looks_wrapped || !needs_wrapper(&schema.json) {
        return (root, None);
    }
    let inner = root.get(WRAPPER_KEY);
    if !wraps {
        return (root, Some(inner));
    }
    // Some servers ignore the wrapper, and then the key can be one of the schema's own.
    let has_own_key = schema.json.contains(&format!("\"{WRAPPER_KEY}\":"));
    (inner, has_own_key.then_some(root))
}

/// It holds the schema, since a model that needs it may have no native mechanism that showed it.
pub fn repair_prompt(problems: &str, schema: &Schema) -> String {
    format!(
        "That reply is invalid:\n{problems}\nReply again, with only JSON that fits this schema:\n{}",
        schema.json
    )
}

/// Models that have no native mechanism like to put JSON in a Markdown fence.
fn unfenced(text: &str) -> &str {
    let text = text.trim_ascii();
    let inside = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| inside.strip_prefix("json").unwrap_or(inside))
}
