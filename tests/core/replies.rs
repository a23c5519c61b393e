//! How a reply ended, what in it is the answer, and what of it goes back. The replies are synthetic, unless a test
//! reads a recording.

use agentfold::Code;
use serde_json::{Value, json};

use crate::hand_off::{objects, refusal};
use crate::outside_data::{folder, read_json};
use crate::profiles::over;
use crate::sim::{Provider, Response, Run, World, say, with};

const OUTPUT: &str = r#"{"type":"object"}"#;

pub fn play(config: Value, options: Value, response: Response) -> (Run, Provider) {
    let world = World::new();
    let provider = world.provider(vec![response, refusal(), refusal()]);
    let agent = json!({ "model": provider.model_with(config), "retry": { "attempts": 1 } });
    let agent = with(agent, options);
    let run = world.run(agent.clone(), "Go");
    world.start(agent, "More", &run.context).finish();
    (run, provider)
}

/// The body of the request that follows `response`.
pub fn next_request(config: Value, response: Response) -> Value {
    play(config, json!({}), response).1.body(1)
}

/// The first reply of a recording in `wire/features`.
pub fn recorded(name: &str) -> Option<Response> {
    let recording = read_json(&folder("wire/features")?.join(format!("{name}.json")));
    let body = &recording["exchanges"][0]["body"];
    Some(body.as_str().map_or_else(|| Response::json(200, body.clone()), |text| Response::text(200, text)))
}

#[test]
fn a_reply_that_broke_off_or_overflowed_is_a_failure() {
    let chat = |text: &str, reason| (json!({}), Response::deltas([json!({ "content": text })], reason));
    let routed =
        json!({ "choices": [{ "finish_reason": "stop", "native_finish_reason": "MALFORMED_RESPONSE" }] });
    let claude = json!({ "content": [], "stop_reason": "model_context_window_exceeded" });
    for ((config, response), code) in [
        (chat("Half", "network_error"), Code::Provider),
        (chat("Half", "abort"), Code::Provider),
        (chat("Half", "connection_closed"), Code::Provider),
        (
            (over("openai-responses"), Response::json(200, json!({ "status": "incomplete", "output": [] }))),
            Code::Provider,
        ),
        ((json!({}), Response::events([routed])), Code::Provider),
        (chat("", "model_context_window_exceeded"), Code::ContextOverflow),
        (chat("Half", "model_length"), Code::ContextOverflow),
        ((over("anthropic"), Response::json(200, claude)), Code::ContextOverflow),
    ] {
        let error = play(config, json!({}), response).0.error();
        assert_eq!((error.code, error.retryable), (code, code == Code::Provider), "{error}");
    }
    let parts = json!({ "parts": [{ "text": "Half" }] });
    let continued =
        Response::events([json!({ "candidates": [{ "content": parts, "finishReason": "CONTINUATION" }] })]);
    assert_eq!(play(over("gemini"), json!({}), continued).0.result()["finishReason"], "length");
}

#[test]
fn too_many_tokens_is_an_overflow_unless_it_is_a_rate_limit() {
    for (status, message, code) in [
        (
            400,
            "input length and `max_tokens` exceed context limit: 198981 + 21333 > 200000",
            Code::ContextOverflow,
        ),
        (400, "prompt token count of 9 exceeds the limit of 8", Code::ContextOverflow),
        (400, "Too many tokens", Code::ContextOverflow),
        (400, "ThrottlingException: Too many tokens, please wait before trying again.", Code::BadRequest),
        (429, "Too many tokens", Code::RateLimited),
    ] {
        assert_eq!(
            play(json!({}), json!({}), Response::error(status, message)).0.error().code,
            code,
            "{message}"
        );
    }
}

#[test]
fn think_tags_at_the_start_hold_reasoning_wherever_the_text_is_split() {
    for (text, reasoning, answer) in [
        ("\n<think>a < b</think>\n{\"a\":\"<think>é</think>\"}", "a < b", "{\"a\":\"<think>é</think>\"}"),
        ("<think>never closed</thi", "never closed</thi", ""),
        ("<thin", "", "<thin"),
        (" So <think>a</think>", "", " So <think>a</think>"),
    ] {
        for (at, _) in text.char_indices() {
            let deltas = [&text[..at], &text[at..]].map(|piece| json!({ "content": piece }));
            let (run, _) =
                play(json!({ "compat": { "thinkTags": true } }), json!({}), Response::deltas(deltas, "stop"));
            assert_eq!([run.streamed("reasoning_delta"), run.streamed("text_delta")], [reasoning, answer]);
            assert_eq!(run.result()["text"], answer);
        }
    }
}

#[test]
fn think_tags_are_assumed_only_before_an_output() {
    let text = "<think>easy</think>\n{\"a\":\"b\"}";
    for reply in [text, &text["<think>".len()..]] {
        let (run, _) = play(json!({}), json!({ "output": { "json": OUTPUT } }), say(reply));
        assert_eq!(run.result()["output"]["value"], json!({ "a": "b" }));
    }
    assert_eq!(play(json!({}), json!({}), say(text)).0.result()["text"], text);
}

fn message_events(index: usize, phase: &str, text: &str) -> [Value; 3] {
    let item =
        |content| json!({ "type": "message", "role": "assistant", "phase": phase, "content": content });
    [
        json!({ "type": "response.output_item.added", "output_index": index, "item": item(json!([])) }),
        json!({ "type": "response.output_text.delta", "output_index": index, "delta": text }),
        json!({ "type": "response.output_item.done", "output_index": index, "item": item(json!([{ "type": "output_text", "text": text }])) }),
    ]
}

fn completed(output: Value) -> Value {
    json!({ "type": "response.completed", "response": { "status": "completed", "output": output } })
}

#[test]
fn commentary_is_reasoning_before_a_final_answer_and_text_without_one() {
    let events =
        [message_events(0, "commentary", "Let me see."), message_events(1, "final_answer", "{}")].concat();
    let reply = |count| Response::events(events[..count].iter().cloned().chain([completed(json!([]))]));
    let (run, provider) = play(over("openai-responses"), json!({ "output": { "json": OUTPUT } }), reply(6));
    assert_eq!([run.streamed("reasoning_delta"), run.streamed("text_delta")], ["Let me see.", "{}"]);
    assert_eq!(run.result()["output"]["value"], json!({}));
    assert_eq!(
        provider.body(1)["input"].as_array().unwrap()[1..3],
        [events[2]["item"].clone(), events[5]["item"].clone()]
    );

    let (run, provider) = play(over("openai-responses"), json!({}), reply(3));
    assert_eq!(
        [&run.result()["text"], &provider.body(1)["input"][1]["phase"]],
        ["Let me see.", "commentary"]
    );
}

#[test]
fn reasoning_that_is_encrypted_only_in_the_last_event_goes_back_in_its_place() {
    let reasoning = json!({ "type": "reasoning", "id": "rs_1", "summary": [] });
    let done = json!({ "type": "response.output_item.done", "output_index": 0, "item": reasoning });
    let last = completed(json!([with(reasoning, json!({ "encrypted_content": "LATE" }))]));
    let events = [done].into_iter().chain(message_events(1, "final_answer", "Hi")).chain([last]);
    let input = &next_request(over("openai-responses"), Response::events(events))["input"];
    assert_eq!([&input[1]["encrypted_content"], &input[2]["type"]], ["LATE", "message"]);
}

#[test]
fn reasoning_within_a_tool_loop_goes_back_as_it_came() {
    let call = json!({ "tool_calls": [{ "id": "a", "function": { "name": "look", "arguments": "{}" } }] });
    let parts = json!([{ "type": "thinking", "thinking": [{ "type": "text", "text": "Hmm" }] }]);
    for (key, value) in [("reasoning", json!("Hmm")), ("content", parts)] {
        let reply = Response::deltas([json!({ key: value }), call.clone()], "tool_calls");
        assert_eq!(next_request(json!({}), reply)["messages"][1][key], value);
    }
    let answer = Response::deltas([json!({ "reasoning": "Hmm", "content": "Hi" })], "stop");
    assert_eq!(
        next_request(json!({}), answer)["messages"][1],
        json!({ "role": "assistant", "content": "Hi" })
    );
}

#[test]
fn unsigned_thinking_goes_back_to_other_makers_models_and_not_to_claude() {
    let thinking = json!({ "type": "thinking", "thinking": "Hmm", "signature": "" });
    let reply = Response::json(
        200,
        json!({ "content": [thinking, { "type": "tool_use", "id": "a", "name": "look" }] }),
    );
    let first_block = |model| {
        next_request(json!({ "protocol": "anthropic", "model": model }), reply.clone())["messages"][1]["content"][0].clone()
    };
    assert_eq!(first_block("kimi-k2.6"), thinking);
    assert_eq!(first_block("claude-sonnet-5")["type"], "tool_use");
}

#[test]
fn claude_gets_back_its_container_its_calls_callers_and_its_compaction() {
    let Some(programmatic) = recorded("anthropic-programmatic-calls") else { return };
    let body = next_request(over("anthropic"), programmatic);
    assert_eq!(body["container"], "container_011CWHPPTDTn1XufeRB9uHeH");
    let call = objects(&body).into_iter().find(|it| it["type"] == "tool_use").unwrap();
    assert_eq!(call["caller"]["type"], "code_execution_20250825");

    let body = next_request(over("anthropic"), recorded("anthropic-compaction").unwrap());
    assert!(body["messages"][1]["content"][0]["content"].as_str().unwrap().contains("redundancy"));
}

#[test]
fn a_reply_that_comes_whole_within_its_first_event_is_read() {
    let call = json!({ "type": "tool_use", "id": "a", "name": "look", "input": { "n": 1 } });
    let message = json!({ "content": [call], "container": { "id": "box" }, "stop_reason": "tool_use" });
    let events = [json!({ "type": "message_start", "message": message }), json!({ "type": "message_stop" })];
    let config = json!({ "protocol": "anthropic", "body": { "container": { "skills": [] } } });
    let body = next_request(config, Response::events(events));
    assert_eq!(
        [&body["messages"][1]["content"][0], &body["container"]],
        [&call, &json!({ "id": "box", "skills": [] })]
    );
}

#[test]
fn responses_gets_back_its_hosted_tools_items_and_a_calls_namespace() {
    let Some(search) = recorded("responses-tool-search") else { return };
    let input = &next_request(over("openai-responses"), search)["input"];
    assert_eq!([1, 2].map(|index| &input[index]["type"]), ["tool_search_call", "tool_search_output"]);
    assert_eq!(input[3]["namespace"], "get_weather");

    let input = &next_request(over("openai-responses"), recorded("responses-file-search").unwrap())["input"];
    assert_eq!([&input[1]["type"], &input[1]["id"]], [&json!("file_search_call"), &Value::Null]);
}
