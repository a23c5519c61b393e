//! What each known server and model is sent, and the options that say so for any other.

use agentfold::Code;
use serde_json::{Value, json};

use crate::context::{answer, asking, user};
use crate::hand_off::refusal;
use crate::sim::{Response, World, with};

const OPENAI: &str = "https://api.openai.com/v1";
const PROXY: &str = "https://proxy.test/v1";
const GROQ: &str = "https://api.groq.com/openai/v1";
const MISTRAL: &str = "https://api.mistral.ai/v1";
const DEEPSEEK: &str = "https://api.deepseek.com";
const XAI: &str = "https://api.x.ai/v1";

pub struct Sent {
    pub body: Value,
    pub headers: Value,
    /// Each as its code and its message.
    pub warnings: Vec<String>,
}

pub fn sent(config: Value, options: Value, input: Value) -> Sent {
    let world = World::new();
    let provider = world.provider(vec![refusal()]);
    let run = world.run(with(json!({ "model": provider.model_with(config) }), options), input);
    let request = provider.requests().remove(0);
    let describe = |event: &Value| format!("{}: {}", event["code"].as_str().unwrap(), event["message"]);
    Sent {
        body: request.body,
        headers: request.headers,
        warnings: run.events_of("warning").iter().map(describe).collect(),
    }
}

fn ask(base: &str, model: &str, options: Value) -> Sent {
    sent(json!({ "baseURL": base, "model": model }), options, json!("Go"))
}

pub fn over(protocol: &str) -> Value {
    json!({ "protocol": protocol })
}

pub fn tools() -> Value {
    json!({ "tools": [{ "name": "look", "parameters": { "json": r#"{"type":"object"}"# } }] })
}

pub fn file(media_type: &str, data: &str) -> Value {
    let kind = if media_type.starts_with("image/") { "image" } else { "file" };
    json!({ "type": kind, "mediaType": media_type, "data": data })
}

fn after_result(content: Value, is_error: bool) -> Value {
    json!([user("Go"), asking(&["a"]), { "role": "tool", "toolCallId": "a", "content": content, "isError": is_error }])
}

#[test]
fn reasoning_goes_out_as_the_nearest_level_with_a_warning_if_that_differs() {
    for (base, model, asked, expected) in [
        (PROXY, "unknown", "max", Some("max")),
        (OPENAI, "gpt-6-astra", "none", Some("low")),
        (PROXY, "openai/gpt-6.2-sol", "minimal", Some("low")),
        (OPENAI, "gpt-6-sol", "none", Some("none")),
        (OPENAI, "gpt-5.6", "max", Some("max")),
        (OPENAI, "gpt-5.4-mini", "max", Some("xhigh")),
        (OPENAI, "gpt-5.1", "minimal", Some("low")),
        (OPENAI, "gpt-5-2025-08-07", "none", Some("minimal")),
        (OPENAI, "o3", "xhigh", Some("high")),
        (OPENAI, "gpt-4.1", "low", None),
        (XAI, "grok-4.7", "none", Some("low")),
        (XAI, "grok-4-0709", "high", None),
        (GROQ, "openai/gpt-oss-120b", "none", Some("low")),
        (MISTRAL, "mistral-medium-latest", "low", Some("high")),
        (MISTRAL, "ministral-8b-latest", "low", None),
        (DEEPSEEK, "deepseek-flash", "medium", Some("high")),
    ] {
        let Sent { body, warnings, .. } = ask(base, model, json!({ "reasoning": asked }));
        assert_eq!(body["reasoning_effort"].as_str(), expected, "{model}");
        assert_eq!(warnings.len(), usize::from(expected != Some(asked)), "{model}");
    }
    assert_eq!(
        ask(DEEPSEEK, "deepseek-flash", json!({ "reasoning": "none" })).body["thinking"]["type"],
        "disabled"
    );
}

#[test]
fn sampling_goes_only_to_a_model_that_takes_it() {
    for (model, reasoning, is_taken) in [
        ("gpt-4.1", None, true),
        ("gpt-5", None, false),
        ("gpt-5", Some("none"), false),
        ("gpt-5-chat-latest", None, true),
        ("databricks-gpt-5-1", Some("none"), true),
        ("qwen3-14b-gpt-5-high-reasoning-distill", None, true),
        ("gpt-5.2", None, true),
        ("gpt-5.2", Some("low"), false),
        ("gpt-5.6", None, false),
        ("gpt-5.6", Some("none"), true),
        ("gpt-6.2-sol", None, false),
        ("gpt-6.2-sol", Some("none"), false),
    ] {
        let Sent { body, warnings, .. } =
            ask(PROXY, model, json!({ "temperature": 0, "topP": 0.5, "reasoning": reasoning }));
        assert_eq!(
            [body.get("temperature").is_some(), body.get("top_p").is_some()],
            [is_taken; 2],
            "{model}"
        );
        assert_eq!(warnings.iter().any(|it| it.starts_with("setting_dropped: \"temperature")), !is_taken);
    }
}

#[test]
fn the_new_settings_take_each_protocols_names_or_give_a_warning() {
    let options = json!({ "topP": 0.5, "stopSequences": ["END"], "seed": 7 });
    let values = json!([0.5, ["END"], 7]);
    let picked = |body: &Value, keys: [&str; 3]| json!(keys.map(|key| &body[key]));
    let request = |config| sent(config, options.clone(), json!("Go"));

    assert_eq!(picked(&request(json!({})).body, ["top_p", "stop", "seed"]), values);
    assert_eq!(request(json!({ "baseURL": MISTRAL })).body["random_seed"], 7);
    assert_eq!(
        picked(&request(over("gemini")).body["generationConfig"], ["topP", "stopSequences", "seed"]),
        values
    );
    let anthropic = request(over("anthropic"));
    assert_eq!(picked(&anthropic.body, ["top_p", "stop_sequences", "seed"]), json!([0.5, ["END"], null]));
    let responses = request(over("openai-responses"));
    assert_eq!(picked(&responses.body, ["top_p", "stop", "seed"]), json!([0.5, null, null]));
    assert_eq!([anthropic.warnings.len(), responses.warnings.len()], [1, 2]);
}

#[test]
fn a_run_gives_each_warning_once() {
    let world = World::new();
    let provider = world.provider(vec![crate::sim::calls(&[("a", "look", "{}")]), crate::sim::say("ok")]);
    let model = provider.model_with(json!({ "model": "gpt-5", "id": "mine" }));
    let run = world.run(json!({ "model": model, "temperature": 0, "tools": [world.tool("look")] }), "Go");
    let message = "temperature was left out, since the model does not take it";
    assert_eq!(
        run.events_of("warning"),
        [json!({ "type": "warning", "code": "setting_dropped", "message": message, "model": "mine" })]
    );
}

#[test]
fn openais_newer_models_do_not_reason_beside_tools_over_chat_completions() {
    assert_eq!(ask(OPENAI, "gpt-5.6", tools()).body["reasoning_effort"], "none");
    assert_eq!(ask(OPENAI, "gpt-5.6", json!({})).body["reasoning_effort"], Value::Null);
}

#[test]
fn compat_names_a_server_behind_a_proxy_and_overrides_any_field() {
    let history = json!([user("Go"), asking(&["a"]), answer("a", "x")]);
    let id_length = |config| {
        let body = sent(config, json!({}), history.clone()).body;
        body["messages"][2]["tool_call_id"].as_str().unwrap().len()
    };
    assert_eq!(id_length(json!({ "compat": { "profile": "mistral" } })), 9);
    assert_eq!(id_length(json!({ "compat": { "profile": "mistral", "callIds": "any" } })), 1);
    assert_eq!(id_length(json!({ "baseURL": MISTRAL, "compat": { "callIds": null } })), 9);
    let config = json!({ "model": "gpt-5", "compat": { "temperature": true } });
    assert_eq!(sent(config, json!({ "temperature": 0 }), json!("Go")).body["temperature"], 0);
}

#[test]
fn a_wrong_compat_or_cache_is_refused_by_its_path() {
    for (config, message) in [
        (json!({ "compat": { "alternateRole": true } }), "model.compat.alternateRole is unknown"),
        (json!({ "compat": { "profile": "mistrel" } }), "model.compat.profile must be one of openai"),
        (
            json!({ "compat": { "reasoningLevels": ["top"] } }),
            "model.compat.reasoningLevels[0] must be one of",
        ),
        (json!({ "compat": { "temperature": "no" } }), "model.compat.temperature must be true, false or"),
        (json!({ "compat": { "keyHeader": "a b" } }), "model.compat.keyHeader has a name"),
        (json!({ "compat": "mistral" }), "model.compat must be an object"),
        (json!({ "cache": { "ttl": "2h" } }), "model.cache.ttl must be one of 5m, 1h"),
    ] {
        let world = World::new();
        let error = world.run(json!({ "model": world.provider(vec![]).model_with(config) }), "Go").error();
        assert!(error.code == Code::InvalidConfig && error.message.contains(message), "{error}");
    }
}

#[test]
fn the_key_goes_in_the_header_that_its_server_reads() {
    for (base, key, header) in [
        ("https://me.openai.azure.com/openai/v1", "key", "api-key"),
        ("https://me.cognitiveservices.azure.us/openai/v1", "key", "api-key"),
        ("https://me.openai.azure.com/openai/v1", "eyJhbGc.eyJhdWQ.c2ln", "authorization"),
        ("https://x.westeurope.cloudapp.azure.com/v1", "key", "authorization"),
    ] {
        let headers = sent(json!({ "baseURL": base, "apiKey": key }), json!({}), json!("Go")).headers;
        let names: Vec<_> = headers.as_object().unwrap().keys().collect();
        assert_eq!(names, ["content-type", header], "{base}");
    }
}

#[test]
fn only_workers_ai_gets_an_empty_text_beside_calls() {
    let content = |model| {
        sent(json!({ "model": model }), json!({}), after_result(json!("x"), false)).body["messages"][1]["content"].clone()
    };
    assert_eq!([content("@cf/openai/gpt-oss-120b"), content("gpt-oss-120b")], [json!(""), Value::Null]);
}

#[test]
fn workers_ai_is_known_by_its_host_too() {
    let config = json!({ "baseURL": "https://api.cloudflare.com/client/v4/accounts/a/ai/v1" });
    assert_eq!(sent(config, json!({}), after_result(json!("x"), false)).body["messages"][1]["content"], "");
}

#[test]
fn local_servers_get_an_image_and_a_note_for_a_document() {
    let input = json!([file("image/png", "AAAA"), file("application/pdf", "BBBB")]);
    for config in [
        json!({ "baseURL": "http://localhost:11434/v1" }),
        json!({ "compat": { "profile": "vllm" } }),
        json!({ "compat": { "profile": "llama.cpp" } }),
    ] {
        let Sent { body, warnings, .. } = sent(config, json!({}), input.clone());
        let parts = &body["messages"][0]["content"];
        assert_eq!([&parts[0]["type"], &parts[1]["type"]], ["image_url", "text"]);
        assert!(warnings[0].starts_with("content_dropped"));
    }
}

#[test]
fn a_schema_that_the_server_cannot_take_is_in_the_prompt() {
    let output =
        json!({ "system": "Be brief.", "output": { "json": r#"{"type":"object","required":["sum"]}"# } });
    for (base, options, format) in [
        (DEEPSEEK, output.clone(), json!({ "type": "json_object" })),
        (GROQ, with(output.clone(), tools()), Value::Null),
        ("https://api.cerebras.ai/v1", with(output.clone(), tools()), Value::Null),
    ] {
        let Sent { body, warnings, .. } = ask(base, "m", options);
        let prompt = body["messages"][0]["content"].as_str().unwrap();
        assert!(prompt.starts_with("Be brief.") && prompt.contains("JSON") && prompt.contains("\"sum\""));
        assert_eq!((&body["response_format"], warnings.len()), (&format, 1));
    }
    assert_eq!(ask(GROQ, "m", output).body["response_format"]["type"], "json_schema");
}

#[test]
fn claude_gets_each_file_in_its_place_with_its_true_type_or_a_note() {
    let claude = json!({ "protocol": "anthropic", "model": "claude-sonnet-5" });
    let last_turn = |part: Value, is_error| {
        let Sent { body, warnings, .. } =
            sent(claude.clone(), json!({}), after_result(json!([part]), is_error));
        (body["messages"][2]["content"].clone(), warnings.len())
    };
    let (turn, warnings) = last_turn(file("image/jpeg", "iVBORw0KGgo="), false);
    assert_eq!((&turn[0]["content"][0]["source"]["media_type"], warnings), (&json!("image/png"), 0));

    let (turn, _) = last_turn(file("image/png", "iVBORw0KGgo="), true);
    assert_eq!([&turn[0]["content"], &turn[1]["type"]], ["Error", "image"]);

    for part in
        [file("audio/wav", "AAAA"), file("image/bmp", "AAAA"), file("image/png", &"A".repeat(7 << 20))]
    {
        let (turn, warnings) = last_turn(part, false);
        assert!(turn[0]["content"].as_str().unwrap().starts_with("[The attached file") && warnings == 1);
    }
}

#[test]
fn gemini_gets_a_results_sound_after_the_result() {
    let parts = json!([file("image/png", "AAAA"), file("audio/wav", "BBBB")]);
    let contents = &sent(over("gemini"), json!({}), after_result(parts, false)).body["contents"];
    assert_eq!(contents[2]["parts"][0]["functionResponse"]["parts"][0]["inlineData"]["data"], "AAAA");
    assert_eq!(contents[3]["parts"][0]["inlineData"]["data"], "BBBB");
}

#[test]
fn a_blank_input_still_ends_the_request_on_the_users_turn() {
    for (protocol, list) in [("anthropic", "messages"), ("gemini", "contents")] {
        let history = json!([user("Go"), { "role": "assistant", "content": "Gone" }, user(" ")]);
        assert_eq!(sent(over(protocol), json!({}), history).body[list][2]["role"], "user");
    }
}

#[test]
fn every_cache_mark_of_a_request_has_the_same_lifetime() {
    let marks = |config: Value| {
        let text = sent(config, with(tools(), json!({ "system": "Hi" })), json!("Go")).body.to_string();
        [text.matches("cache_control").count(), text.matches(r#""ttl":"1h""#).count()]
    };
    let routed = json!({ "baseURL": "https://openrouter.ai/api/v1", "model": "anthropic/claude-sonnet-5" });
    for config in [over("anthropic"), routed.clone()] {
        assert_eq!(marks(config.clone()), [2, 0]);
        assert_eq!(marks(with(config.clone(), json!({ "cache": { "ttl": "1h" } }))), [2, 2]);
        assert_eq!(marks(with(config, json!({ "cache": false }))), [0, 0]);
    }
    let body = json!({ "body": { "cache_control": { "type": "ephemeral", "ttl": "1h" } } });
    assert_eq!(marks(with(over("anthropic"), body)), [2, 2]);
    assert_eq!(marks(with(routed, json!({ "model": "openai/gpt-5" }))), [0, 0]);
}

#[test]
fn vertex_is_known_at_each_of_its_hosts() {
    for host in [
        "aiplatform.googleapis.com",
        "us-east5-aiplatform.googleapis.com",
        "aiplatform.eu.rep.googleapis.com",
    ] {
        let config = json!({ "protocol": "gemini", "baseURL": format!("https://{host}/v1") });
        assert!(
            !sent(config, json!({}), after_result(json!("x"), false)).body.to_string().contains(r#""id""#)
        );
    }
}

#[test]
fn vertex_embeds_at_the_endpoint_that_each_model_has() {
    let vector = json!({ "values": [1, 2] });
    let predictions = json!({ "predictions": [{ "embeddings": vector }, { "embeddings": vector }] });
    let instances = ["a", "b"].map(|text| json!({ "task_type": "CLUSTERING", "content": text }));
    let options = json!({ "outputDimensionality": 2, "taskType": "CLUSTERING" });
    for (model, reply, method, requests, body) in [
        (
            "text-embedding-005",
            predictions,
            ":predict",
            1,
            json!({ "instances": instances, "parameters": { "outputDimensionality": 2 } }),
        ),
        (
            "gemini-embedding-2",
            json!({ "embedding": vector }),
            ":embedContent",
            2,
            json!({ "content": { "parts": [{ "text": "a" }] }, "embedContentConfig": options }),
        ),
    ] {
        let world = World::new();
        let provider = world.provider_with(move |_, _| Response::json(200, reply.clone()));
        let config = json!({ "protocol": "gemini", "model": model, "baseURL": "https://aiplatform.googleapis.com/v1", "body": options });
        let run = world.embed(json!({ "model": provider.model_with(config) }), &["a".into(), "b".into()]);
        assert!(run.failure().is_none() && provider.requests()[0].url.ends_with(method));
        assert_eq!((provider.requests().len(), provider.body(0)), (requests, body));
    }
}
