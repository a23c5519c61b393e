//! Requests avoid what a vendor is known to refuse, and its refusals get the right code.

use agentfold::Code;
use serde_json::{Value, json};

use crate::context::{answer, asking, user};
use crate::hand_off::refusal;
use crate::profiles;
use crate::sim::{Response, World, with};

const OPENAI: &str = "https://api.openai.com/v1";

fn sent_with_history(config: Value, options: Value, history: Value) -> Value {
    profiles::sent(config, with(profiles::tools(), options), history).body
}

fn sent(protocol: &str, model: &str, options: Value) -> Value {
    sent_with_history(json!({ "protocol": protocol, "model": model }), options, json!("Go"))
}

#[test]
fn each_claude_is_asked_for_the_least_thinking_that_it_takes() {
    for (model, kind, effort) in [
        ("claude-sonnet-4-5", "disabled", None),
        ("claude-opus-5", "disabled", None),
        ("claude-haiku-5-5", "disabled", None),
        ("claude-sonnet-5-5", "between_tools", None),
        ("claude-opus-5-5", "adaptive", Some("low")),
        ("claude-fable-5", "adaptive", Some("low")),
        ("claude-mythos-preview", "adaptive", Some("low")),
    ] {
        let body = sent("anthropic", model, json!({ "reasoning": "none" }));
        assert_eq!(body["thinking"]["type"], kind, "{model}");
        assert_eq!(body["output_config"]["effort"].as_str(), effort, "{model}");
    }
}

#[test]
fn each_gemini_is_asked_for_the_least_thinking_that_it_takes() {
    for (model, key, least) in [
        ("gemini-2.5-flash", "thinkingBudget", json!(0)),
        ("gemini-2.5-pro", "thinkingBudget", json!(128)),
        ("gemini-3-flash-preview", "thinkingLevel", json!("minimal")),
        ("gemini-flash-lite-latest", "thinkingLevel", json!("minimal")),
        ("gemini-3.1-pro-preview", "thinkingLevel", json!("low")),
        ("gemini-3.7-flash", "thinkingLevel", json!("low")),
        ("gemini-flash-latest", "thinkingLevel", json!("low")),
    ] {
        let body = sent("gemini", model, json!({ "reasoning": "none" }));
        assert_eq!(body["generationConfig"]["thinkingConfig"][key], least, "{model}");
    }
}

#[test]
fn a_temperature_or_a_forced_choice_goes_only_to_a_claude_that_takes_it() {
    for (model, takes_temperature, takes_choice) in [
        ("kimi-k2.6", true, true),
        ("claude-sonnet-4-6", true, true),
        ("my-claude-deployment", true, true),
        ("claude-35-sonnet", true, true),
        ("Qwen3.6-Claude-5.5-Opus-Distilled", true, true),
        ("claude-opus-4-7", false, true),
        ("claude-fable-5", false, true),
        ("claude-haiku-5-5", false, true),
        ("claude-fable-5-1", false, false),
        ("claude-sonnet-5-5", false, false),
    ] {
        let body = sent("anthropic", model, json!({ "temperature": 0, "toolChoice": "required" }));
        assert_eq!(body.get("temperature").is_some(), takes_temperature, "{model}");
        assert_eq!(body.get("tool_choice").is_some(), takes_choice, "{model}");
    }
    let forbidding = sent("anthropic", "claude-opus-5-5", json!({ "toolChoice": "none" }));
    assert_eq!(forbidding["tool_choice"]["type"], "none");
}

#[test]
fn a_claude_that_thinks_unasked_gets_room_for_it() {
    let limit = |model, options| sent("anthropic", model, options)["max_tokens"].clone();
    assert_eq!(limit("claude-opus-4-8", json!({})), 8192);
    assert_eq!(limit("claude-opus-5", json!({})), 8192 + 16384);
    assert_eq!(limit("claude-opus-5", json!({ "reasoning": "none" })), 8192);
}

#[test]
fn openai_gets_no_temperature_beside_reasoning() {
    for protocol in ["openai-compat", "openai-responses"] {
        let has_temperature = |base, reasoning| {
            let config = json!({ "protocol": protocol, "baseURL": base });
            let options = json!({ "temperature": 0, "reasoning": reasoning });
            sent_with_history(config, options, json!("Go")).get("temperature").is_some()
        };
        assert!(!has_temperature(OPENAI, "low"));
        assert!(has_temperature(OPENAI, "none"));
        assert!(has_temperature("https://other.test/v1", "low"));
    }
}

#[test]
fn responses_asks_for_encrypted_reasoning_unless_the_model_has_none() {
    let included = |model| sent("openai-responses", model, json!({}))["include"].clone();
    assert_eq!(included("gpt-5"), json!(["reasoning.encrypted_content"]));
    assert_eq!([included("gpt-4o"), included("gpt-4.1-mini")], [Value::Null, Value::Null]);
}

#[test]
fn responses_gets_no_token_limit_below_its_smallest() {
    let limit = |tokens| sent("openai-responses", "gpt-5", json!({ "maxTokens": tokens }));
    assert_eq!([&limit(1)["max_output_tokens"], &limit(17)["max_output_tokens"]], [16, 17]);
}

#[test]
fn an_empty_reply_is_left_out_of_later_requests() {
    let history = json!([user("Go"), { "role": "assistant", "content": "" }, user("Well?")]);
    for protocol in ["openai-compat", "openai-responses", "anthropic", "gemini"] {
        let body = sent_with_history(json!({ "protocol": protocol }), json!({}), history.clone()).to_string();
        assert!(body.contains("Well?"));
        assert!(!body.contains(r#""role":"assistant""#) && !body.contains(r#""role":"model""#), "{body}");
    }
}

#[test]
fn mistral_gets_its_acknowledgement_in_place_of_an_empty_reply() {
    let empty = json!({ "role": "assistant", "content": "" });
    let history = json!([user("Go"), asking(&["a"]), answer("a", "x"), empty, user("Well?")]);
    let body = sent_with_history(json!({ "baseURL": "https://api.mistral.ai/v1" }), json!({}), history);
    assert_eq!(body["messages"][3], json!({ "role": "assistant", "content": "OK" }));
}

#[test]
fn an_empty_list_of_parts_is_not_sent_where_it_is_refused() {
    let failed = json!({ "role": "tool", "toolCallId": "a", "content": [], "isError": true });
    let history = json!([{ "role": "user", "content": [] }, user("Go"), asking(&["a"]), failed]);
    let body = |protocol| sent_with_history(json!({ "protocol": protocol }), json!({}), history.clone());
    assert_eq!(body("openai-compat")["messages"][0]["content"], "");
    assert_eq!(body("anthropic")["messages"][2]["content"][0]["content"], "Error");
}

#[test]
fn no_turn_that_anthropic_gets_ends_in_thinking() {
    let thinking = |signature| json!({ "type": "thinking", "thinking": "Hmm", "signature": signature });
    let text = |text| json!({ "type": "text", "text": text });
    let echoed = |blocks: Value| {
        let world = World::new();
        let cut = Response::json(200, json!({ "content": blocks, "stop_reason": "max_tokens" }));
        let provider = world.provider(vec![cut, refusal()]);
        let agent = json!({ "model": provider.model_with(json!({ "protocol": "anthropic" })) });
        let first = world.run(agent.clone(), "Go");
        world.start(agent, "More", &first.context).finish();
        provider.body(1)["messages"][1]["content"].clone()
    };
    assert_eq!(echoed(json!([thinking("a"), text("So"), thinking("b")])), json!([thinking("a"), text("So")]));
    assert_eq!(echoed(json!([thinking("a"), text("\n")])), Value::Null);
}

#[test]
fn chat_completions_gets_text_and_audio_in_their_own_forms() {
    let file = |kind| json!({ "type": "file", "mediaType": kind, "data": "SGk=" });
    let body = sent_with_history(json!({}), json!({}), json!([file("text/csv"), file("audio/mpeg")]));
    let audio = json!({ "type": "input_audio", "input_audio": { "data": "SGk=", "format": "mp3" } });
    assert_eq!(body["messages"][0]["content"], json!([{ "type": "text", "text": "Hi" }, audio]));
}

#[test]
fn each_servers_words_for_a_full_context_are_known() {
    for message in [
        "Input is too long for requested model.",
        "The number of tokens to keep is greater than the context length",
        "The input (9 tokens) is longer than the model's context length (8 tokens).",
        "invalid params, context window exceeds limit",
        "Input length 9 exceeds the maximum allowed input length of 8 tokens.",
        "Range of input length should be [1, 8]",
    ] {
        let world = World::new();
        let model = world.provider(vec![Response::error(400, message)]).model();
        assert_eq!(
            world.run(json!({ "model": model }), "Go").error().code,
            Code::ContextOverflow,
            "{message}"
        );
    }
}
