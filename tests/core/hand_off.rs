//! One history, sent on in each of the four protocols. The replies here are synthetic.

use std::collections::HashSet;

use agentfold::internals::history::SharedHistory;
use serde_json::{Value, json};

use crate::sim::{Response, World, messages, with};

pub const PROTOCOLS: [&str; 4] = ["openai-compat", "openai-responses", "anthropic", "gemini"];
/// Ids that other providers refuse, and that differ only in what a careless rewrite would drop.
const IDS: [&str; 2] = [
    "fn.look:0|aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.1",
    "fn.look:0|aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa:1",
];

/// Signed reasoning, some text and two calls.
pub fn signed_step(protocol: &str, signature: &str) -> Response {
    let each = |call: fn(&str) -> Value| IDS.map(call).to_vec();
    let body = match protocol {
        "openai-compat" => json!({ "choices": [{ "message": {
            "content": "Looking",
            "reasoning": "Hmm",
            "reasoning_details": [{ "type": "reasoning.encrypted", "data": signature }],
            "tool_calls": each(|id| json!({ "id": id, "function": { "name": "look", "arguments": "{}" } })),
        } }] }),
        "openai-responses" => {
            let reasoning = json!({ "type": "reasoning", "summary": [{ "text": "Hmm" }], "encrypted_content": signature });
            let text = json!({ "type": "message", "content": [{ "text": "Looking" }] });
            let calls = each(
                |id| json!({ "type": "function_call", "call_id": id, "name": "look", "arguments": "{}" }),
            );
            json!({ "output": ([vec![reasoning, text], calls].concat()) })
        }
        "anthropic" => {
            let thinking = json!({ "type": "thinking", "thinking": "Hmm", "signature": signature });
            let calls = each(|id| json!({ "type": "tool_use", "id": id, "name": "look", "input": {} }));
            json!({ "content": ([vec![thinking, json!({ "type": "text", "text": "Looking" })], calls].concat()) })
        }
        _ => {
            let mut calls = each(|id| json!({ "functionCall": { "id": id, "name": "look" } }));
            calls[0]["thoughtSignature"] = signature.into();
            let parts =
                [vec![json!({ "text": "Hmm", "thought": true }), json!({ "text": "Looking" })], calls]
                    .concat();
            json!({ "candidates": [{ "content": { "parts": parts }, "finishReason": "STOP" }] })
        }
    };
    Response::json(200, body)
}

/// Runs one step on `context`, and gives the request.
pub fn step(
    world: &World,
    context: &SharedHistory,
    config: Value,
    options: Value,
    response: Response,
) -> Value {
    let image = json!({ "type": "image", "mediaType": "image/png", "data": "iVBORw0K" });
    let parts = json!({ "isParts": true, "value": [{ "type": "text", "text": "Found" }, image] });
    let tool = with(world.tool("look"), json!({ "execute": world.hook(move |_| parts.clone()) }));
    let provider = world.provider(vec![response]);
    let agent = json!({ "model": provider.model_with(config), "tools": [tool], "maxSteps": 1 });
    let input = if messages(context).is_empty() {
        json!([{ "type": "text", "text": "Go" }, image])
    } else {
        json!([])
    };
    world.start(with(agent, options), input, context).finish();
    provider.body(0)
}

pub fn refusal() -> Response {
    Response::error(400, "seen")
}

/// The objects anywhere in `value`, in order.
pub fn objects(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        Value::Object(members) => std::iter::once(value).chain(members.values().flat_map(objects)).collect(),
        _ => Vec::new(),
    }
}

/// The ids of a request's calls, and of its results.
fn ids(request: &Value) -> (Vec<&str>, Vec<&str>) {
    let (mut calls, mut results) = (Vec::new(), Vec::new());
    for object in objects(request) {
        let (list, id) = match object["type"].as_str() {
            Some("function" | "tool_use") => (&mut calls, &object["id"]),
            Some("function_call") => (&mut calls, &object["call_id"]),
            Some("function_call_output") => (&mut results, &object["call_id"]),
            Some("tool_result") => (&mut results, &object["tool_use_id"]),
            _ if object["role"] == "tool" => (&mut results, &object["tool_call_id"]),
            _ if object.get("functionCall").is_some() => (&mut calls, &object["functionCall"]["id"]),
            _ => (&mut results, &object["functionResponse"]["id"]),
        };
        list.extend(id.as_str());
    }
    (calls, results)
}

#[test]
fn each_of_the_sixteen_pairs_gives_a_legal_request_and_leaves_the_history_alone() {
    for (from, to) in PROTOCOLS.iter().flat_map(|from| PROTOCOLS.map(|to| (*from, to))) {
        println!("{from} to {to}");
        let (world, context) = (World::new(), World::new().context());
        step(&world, &context, json!({ "protocol": from }), json!({}), signed_step(from, "SIGNED+/=="));
        let before = messages(&context);
        assert_eq!([&before[1]["reasoning"], &before[1]["toolCalls"][1]["id"]], ["Hmm", IDS[1]]);

        let request = step(&world, &context, json!({ "protocol": to }), json!({}), refusal());
        let (calls, results) = ids(&request);
        assert_eq!((calls.iter().collect::<HashSet<_>>().len(), &calls), (2, &results));
        assert!(calls.iter().all(|id| id.len() <= 40 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())));
        let text = request.to_string();
        assert_eq!(text.contains("SIGNED+/=="), from == to);
        assert_eq!(
            text.matches("skip_thought_signature_validator").count(),
            usize::from(to == "gemini" && from != to)
        );
        assert_eq!(
            [
                text.matches("iVBORw0K").count(),
                text.matches("Found").count(),
                text.matches("Looking").count()
            ],
            [3, 2, 1]
        );
        assert_eq!(messages(&context), before);
    }
}

#[test]
fn a_signature_does_not_go_to_another_vendor_on_the_same_protocol() {
    for protocol in PROTOCOLS {
        let (world, context) = (World::new(), World::new().context());
        let at = |base| json!({ "protocol": protocol, "baseURL": base });
        step(&world, &context, at("https://one.test/v1"), json!({}), signed_step(protocol, "SIGNED"));
        for (base, is_issuer) in [
            ("https://two.test/v1", false),
            ("https://one.test:8443/v1", false),
            ("https://ONE.test/v2/", true),
        ] {
            assert_eq!(
                step(&world, &context, at(base), json!({}), refusal()).to_string().contains("SIGNED"),
                is_issuer
            );
        }
    }
}

#[test]
fn a_steps_results_share_the_one_turn_after_their_calls() {
    let (world, context) = (World::new(), World::new().context());
    step(&world, &context, json!({}), json!({}), signed_step("openai-compat", "SIGNED"));
    let shape = |config, list: &str, blocks: &str| {
        let request = step(&world, &context, config, json!({}), refusal());
        let turns = request[list].as_array().unwrap().iter();
        turns
            .map(|turn| {
                format!("{} {}", turn["role"].as_str().unwrap(), turn[blocks].as_array().unwrap().len())
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(
        shape(json!({ "protocol": "anthropic" }), "messages", "content"),
        ["user 2", "assistant 3", "user 2"]
    );
    assert_eq!(shape(json!({ "protocol": "gemini" }), "contents", "parts"), ["user 2", "model 3", "user 2"]);
    let early = json!({ "protocol": "gemini", "model": "gemini-2.5-flash" });
    assert_eq!(shape(early, "contents", "parts"), ["user 2", "model 3", "user 2", "user 2"]);
}
