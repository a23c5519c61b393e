//! Writes a request's settings.

use super::model::ClaudeModel;
use crate::json::{Raw, Writer};
use crate::wire::output_schema::enforceable;
use crate::wire::strict::Vendor;
use crate::wire::{ChatRequest, Effort, Endpoint, ToolChoice};

/// The protocol requires a limit. This much is left for the answer, beside any thinking.
const DEFAULT_MAX_TOKENS: u64 = 8192;
const SMALLEST_BUDGET: u64 = 1024;
pub const CACHE: Raw = Raw(r#"{"type":"ephemeral"}"#);

/// `turn_lacks_thinking` says that the model is in the middle of a turn that has no thinking to show.
pub fn write(endpoint: &Endpoint, request: &ChatRequest, turn_lacks_thinking: bool, out: &mut Writer) {
    let generation = &request.generation;
    let model = ClaudeModel::named(&endpoint.model);
    let (thinking_off, effort) = match (generation.reasoning, model.thinking_off()) {
        // A model that cannot stop thinking is asked for the least.
        (Some(Effort::None), None) => (None, Some(Effort::Low)),
        (Some(Effort::None), off) => (off, None),
        (effort, _) => (None, effort),
    };
    let default_effort = if model.thinks_by_default() { Effort::High } else { Effort::None };
    let wanted_budget = effort.or(generation.reasoning).unwrap_or(default_effort).budget();
    let max_tokens = generation.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS + wanted_budget);
    // A model that thinks refuses any temperature.
    let takes_temperature = model.takes_temperature() && effort.is_none();
    out.field("model", &endpoint.model)
        .field("stream", endpoint.stream)
        .field("max_tokens", max_tokens)
        .field("temperature", generation.temperature.as_deref().filter(|_| takes_temperature).map(Raw))
        // Marks the last block, so that each step reads all before it from the cache.
        .field("cache_control", CACHE);

    let is_taken = |choice: &&ToolChoice| model.takes_forced_choice() || !choice.is_forced();
    let choice = request.tool_choice.as_ref().filter(|choice| !request.tools.is_empty() && is_taken(choice));
    // Budgeted thinking is refused with a forced choice, and in a turn that began without it.
    let allows_budget =
        !choice.is_some_and(ToolChoice::is_forced) && !turn_lacks_thinking && max_tokens > SMALLEST_BUDGET;
    if let Some(off) = thinking_off {
        out.key("thinking").object(|out| out.key("type").value(off));
    } else if effort.is_some() && model.thinks_adaptively() {
        out.key("thinking").raw(r#"{"type":"adaptive","display":"summarized"}"#);
    } else if effort.is_some() && allows_budget {
        let budget = wanted_budget.min(max_tokens / 4 * 3).max(SMALLEST_BUDGET);
        out.key("thinking").object(|out| out.field("type", "enabled").key("budget_tokens").value(budget));
    }
    let schema = request.output_schema.as_deref().and_then(|schema| enforceable(schema, Vendor::Anthropic));
    write_output_config(effort.filter(|_| model.thinks_adaptively()), schema.as_deref(), out);
    if let Some(choice) = choice {
        out.key("tool_choice").object(|out| match choice {
            ToolChoice::Named(name) => out.field("type", "tool").key("name").value(name),
            ToolChoice::Required => out.key("type").value("any"),
            _ => out.key("type").value(choice.mode()),
        });
    }
}

fn write_output_config(effort: Option<Effort>, schema: Option<&str>, out: &mut Writer) {
    if effort.is_none() && schema.is_none() {
        return;
    }
    out.key("output_config").object(|out| {
        out.field("effort", effort.map(Effort::name));
        if let Some(schema) = schema {
            out.key("format");
            out.object(|out| out.field("type", "json_schema").key("schema").raw(schema));
        }
    });
}
