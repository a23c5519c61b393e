//! Structured output. Whatever the provider promised, our own validation has the last word.

use super::config::AgentConfig;
use crate::json::schema::find_inexact;
use crate::json::{Document, Json, Path, SyntaxError};
use crate::message::{FinishReason, JsonText};
use crate::model::Model;
use crate::run::LaneRun;
use crate::substring;
use crate::tool::Schema;
use crate::wire::{Reply, WRAPPER_KEY, needs_wrapper};

/// The schema that this reply must fit. Calls are not an answer yet, and a refusal never will be one.
pub fn schema_for<'a>(config: &'a AgentConfig, reply: &Reply) -> Option<&'a Schema> {
    let is_exempt = reply.finish.is_refusal() || reply.finish == FinishReason::Unfinished;
    config.output.as_ref().filter(|_| reply.message.calls.is_empty() && !is_exempt)
}

/// The value of the answer `text`, which `writer` gave, or its problems.
pub async fn read_output(
    run: &LaneRun,
    config: &AgentConfig,
    schema: &Schema,
    text: &str,
    writer: &Model,
) -> Result<JsonText, String> {
    let document = parse_answer(text).map_err(|error| format!("output is not valid JSON, as {error}"))?;
    let root = document.root();
    if let Some(problem) = find_inexact(root, &Path::Root("output")) {
        return Err(problem);
    }
    let check = |value: Json| {
        schema.check(JsonText::new(value.to_json()), "output", run.host(), config.call_timeout())
    };
    let (likely, other) = readings(root, schema, writer.wraps_output());
    match (check(likely).await, other) {
        (Err(_), Some(other)) => check(other).await,
        (outcome, _) => outcome,
    }
}

/// The value of an answer that was given before this run was resumed, if it has one.
pub async fn read_earlier_output(run: &LaneRun, config: &AgentConfig, text: &str) -> Option<JsonText> {
    let schema = config.output.as_ref()?;
    let last_reply = run.progress().last_reply;
    let writer_id = last_reply.as_ref().map_or("", |(_, info)| &info.model);
    let tools = config.with_built_in_tools(config.tools.clone()).ok()?;
    let (chain, text_chain) =
        (config.chain(config.step_role(&tools)).ok()?, config.chain(&config.roles.text).ok()?);
    let mut known = chain.iter().chain(&text_chain).chain(config.registry.models());
    let writer = known.find(|model| model.id() == writer_id).or(chain.first())?;
    read_output(run, config, schema, text, writer).await.ok()
}

/// What in a reply is the answer, and what it is if that does not fit. Both may fit, so the order matters. `wraps` is
/// whether its model is asked for a wrapper where one is needed.
fn readings<'a>(root: Json<'a>, schema: &Schema, wraps: bool) -> (Json<'a>, Option<Json<'a>>) {
    let looks_wrapped = root.members().map(|(key, _)| key.is(WRAPPER_KEY)).eq([true]);
    if !looks_wrapped || !needs_wrapper(schema.json()) {
        return (root, None);
    }
    let inner = root.get(WRAPPER_KEY);
    if !wraps {
        return (root, Some(inner));
    }
    // Some servers ignore the wrapper, and then the key can be one of the schema's own.
    let has_own_key = substring::contains(schema.json(), &format!("\"{WRAPPER_KEY}\":"));
    (inner, has_own_key.then_some(root))
}

/// It holds the schema, since a model that needs it may have no native mechanism that showed it.
pub fn repair_prompt(problems: &str, schema: &Schema) -> String {
    format!(
        "That reply is invalid:\n{problems}\nReply again, with only JSON that fits this schema:\n{}",
        schema.json()
    )
}

/// Where a chat template writes the opening `<think>` itself, only the closing tag shows that reasoning came first.
fn parse_answer(text: &str) -> Result<Document<'_>, SyntaxError> {
    Document::parse(unfenced(text)).or_else(|error| {
        let (_, answer) = substring::split_once(text, "</think>").ok_or(error)?;
        Document::parse(unfenced(answer))
    })
}

/// Models that have no native mechanism like to put JSON in a Markdown fence.
fn unfenced(text: &str) -> &str {
    let text = text.trim_ascii();
    let inside = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| inside.strip_prefix("json").unwrap_or(inside))
}
