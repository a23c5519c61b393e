//! Writes a request's settings.

use crate::event::Warning;
use crate::json::{Raw, Writer};
use crate::wire::compat::OutputFormat;
use crate::wire::schema::enforceable;
use crate::wire::{Effort, Endpoint, FittedRequest, ToolChoice};

/// The protocol requires a limit. This much is left for the answer, beside any thinking.
const DEFAULT_MAX_TOKENS: u64 = 8192;
const SMALLEST_BUDGET: u64 = 1024;

/// `turn_lacks_thinking` says that the model is in the middle of a turn that has no thinking to show.
pub fn write(endpoint: &Endpoint, fitted: &FittedRequest, turn_lacks_thinking: bool, out: &mut Writer) {
    let FittedRequest { request, compat, .. } = fitted;
    let generation = &request.generation;
    let default_effort = if compat.reasons_by_default { Effort::High } else { Effort::None };
    let wanted_budget = generation.reasoning.unwrap_or(default_effort).budget();
    let max_tokens = generation.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS + wanted_budget);
    out.field("model", &endpoint.model).field("stream", endpoint.stream).field("max_tokens", max_tokens);
    generation.write_sampling(["temperature", "top_p", "stop_sequences", &compat.seed_field.0], out);
    // Marks the last block, so that each step reads all before it from the cache.
    let is_lasting = request.transient_count == 0;
    out.field("cache_control", endpoint.cache_mark(compat).filter(|_| is_lasting).map(Raw));

    let choice = request.tool_choice.as_ref().filter(|_| request.has_tools());
    let obstacle = match () {
        () if choice.is_some_and(ToolChoice::is_forced) => {
            Some("the model takes none with a forced toolChoice")
        }
        () if turn_lacks_thinking => Some("the model takes none in a turn that began without it"),
        () if max_tokens <= SMALLEST_BUDGET => Some("maxTokens leaves no room for it"),
        () => None,
    };
    let mut effort = None;
    match (generation.reasoning, obstacle) {
        (None, _) => {}
        (Some(Effort::None), _) => {
            out.key("thinking").object(|out| out.key("type").value(&compat.thinking_off))
        }
        (level, _) if !compat.reasoning_budget => {
            effort = level;
            out.key("thinking").raw(r#"{"type":"adaptive","display":"summarized"}"#);
        }
        (_, Some(reason)) => fitted.warn(Warning::setting_dropped("reasoning", reason)),
        (_, None) => {
            let budget = wanted_budget.min(max_tokens / 4 * 3).max(SMALLEST_BUDGET);
            out.key("thinking").object(|out| out.field("type", "enabled").key("budget_tokens").value(budget));
        }
    }
    let schema =
        request.output_schema.as_deref().filter(|_| compat.output_format == OutputFormat::JsonSchema);
    write_output_config(effort, schema.and_then(|it| enforceable(it, compat.schemas)).as_deref(), out);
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
