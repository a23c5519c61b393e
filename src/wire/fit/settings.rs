//! Leaves out or changes the settings that a model refuses.

use crate::event::{Warning, WarningCode};
use crate::json::Document;
use crate::wire::compat::Support;
use crate::wire::{Cache, ChatRequest, Compat, Effort, Endpoint, ToolChoice};

const NOT_TAKEN: &str = "the model does not take it";

pub fn fit(
    request: &mut ChatRequest,
    compat: &Compat,
    endpoint: Option<&Endpoint>,
    warnings: &mut Vec<Warning>,
) {
    let generation = &mut request.generation;
    let asked = generation.reasoning;
    let must_not_reason = !compat.reasoning_with_tools
        && !request.tools.is_empty()
        && (asked.is_some() || compat.reasons_by_default)
        && compat.reasoning_levels.contains(&Effort::None);
    generation.reasoning = if must_not_reason {
        Some(Effort::None)
    } else {
        asked.and_then(|it| it.nearest(&compat.reasoning_levels))
    };
    match generation.reasoning {
        sent if sent == asked => {}
        None => warnings.push(Warning::setting_dropped("reasoning", NOT_TAKEN)),
        Some(sent) => {
            let reason = if must_not_reason {
                "the model does not reason beside tools over this protocol"
            } else {
                "that is the nearest level that the model takes"
            };
            let message = format!("reasoning was sent as \"{}\", since {reason}", sent.name());
            warnings.push(Warning::new(WarningCode::SettingChanged, message));
        }
    }
    if generation.max_tokens.is_some_and(|limit| limit < compat.min_output_tokens) {
        generation.max_tokens = Some(compat.min_output_tokens);
        let message =
            format!("maxTokens was raised to {}, the least that the model takes", compat.min_output_tokens);
        warnings.push(Warning::new(WarningCode::SettingChanged, message));
    }

    let is_reasoning = match generation.reasoning {
        Some(level) => level != Effort::None,
        None => compat.reasons_by_default && !endpoint.is_some_and(turns_reasoning_off),
    };
    let mut is_dropped = |name: &str, is_set: bool, support: Support| {
        let reason = match support {
            Support::Fixed(false) => NOT_TAKEN,
            Support::WithoutReasoning if is_reasoning => "the model does not take it while it reasons",
            _ => return false,
        };
        warnings.extend(is_set.then(|| Warning::setting_dropped(name, reason)));
        is_set
    };
    if is_dropped("temperature", generation.temperature.is_some(), compat.temperature) {
        generation.temperature = None;
    }
    if is_dropped("topP", generation.top_p.is_some(), compat.top_p) {
        generation.top_p = None;
    }
    let has_stops = !generation.stop_sequences.is_empty();
    if is_dropped("stopSequences", has_stops, compat.stop_sequences) {
        generation.stop_sequences.clear();
    }
    let is_forced = request.tool_choice.as_ref().is_some_and(ToolChoice::is_forced);
    if is_dropped("toolChoice", is_forced, compat.forced_choice) {
        request.tool_choice = None;
    }
    if generation.temperature.is_some() && !compat.temperature_with_top_p && generation.top_p.take().is_some()
    {
        warnings.push(Warning::setting_dropped("topP", "the model does not take it beside temperature"));
    }
    if !compat.seed && generation.seed.take().is_some() {
        warnings.push(Warning::setting_dropped("seed", NOT_TAKEN));
    }
    if !compat.cache_marks && endpoint.is_some_and(|it| it.cache == Some(Cache::OneHour)) {
        warnings.push(Warning::setting_dropped("cache.ttl", NOT_TAKEN));
    }
}

/// Whether the caller's vendor options do.
fn turns_reasoning_off(endpoint: &Endpoint) -> bool {
    let document = Document::trusted(&endpoint.extra_body);
    let body = document.root();
    let level = body.get("reasoning_effort").or(body.get("reasoning").get("effort"));
    level.is("none") || body.get("thinking").get("type").is("disabled")
}
