//! A tool is encoded once and then shared between requests. The replies here are synthetic.

use serde_json::{Value, json};

use crate::definitions::shared;
use crate::hand_off::{PROTOCOLS, refusal, signed_step};
use crate::sim::{World, with};

fn tool(name: &str) -> Value {
    json!({ "name": name, "description": "Looks", "parameters": { "json": r#"{"type":"object"}"# } })
}

/// The `tools` that each model of one chain was sent.
fn sent_along(configs: &[Value]) -> Vec<Value> {
    let world = World::new();
    let providers: Vec<_> = configs.iter().map(|_| world.provider(vec![refusal()])).collect();
    let chain: Vec<_> =
        providers.iter().zip(configs).map(|(it, config)| it.model_with(config.clone())).collect();
    world.run(json!({ "model": chain, "tools": [tool("a"), tool("b")] }), "Go");
    providers.iter().map(|provider| provider.body(0)["tools"].clone()).collect()
}

fn sent(config: Value) -> Value {
    sent_along(&[config]).remove(0)
}

#[test]
fn a_tool_that_went_out_in_one_protocol_takes_the_next_ones_form() {
    let configs = PROTOCOLS.map(|protocol| json!({ "protocol": protocol }));
    assert_eq!(sent_along(&configs), configs.map(sent));
}

#[test]
fn vendor_options_add_to_the_tools_or_remove_them() {
    for protocol in PROTOCOLS {
        let config = json!({ "protocol": protocol });
        let with_body = |body: Value| sent(with(config.clone(), json!({ "body": body })));
        let own = sent(config.clone());
        assert_eq!(own.to_string().matches("Looks").count(), 2, "{protocol}");

        let mut joined = own.as_array().unwrap().clone();
        joined.push(json!({ "type": "search" }));
        assert_eq!(with_body(json!({ "tools": [{ "type": "search" }] })), json!(joined), "{protocol}");
        assert_eq!(with_body(json!({ "tools": [], "model": "a longer name, é" })), own, "{protocol}");
        assert_eq!(with_body(json!({ "tools": null })), Value::Null, "{protocol}");
    }
}

/// The hash of the request that Anthropic's reply is stored with.
fn stored_hash(world: &World, tools: Value, system: &str) -> Value {
    let provider = world.provider(vec![signed_step("anthropic", "SIGNED")]);
    let model = provider.model_with(json!({ "protocol": "anthropic" }));
    let run = world.run(json!({ "model": model, "system": system, "tools": tools, "maxSteps": 1 }), "Go");
    run.messages()[1]["native"]["data"]["prefix"].clone()
}

/// The hashes are the first release's. With any others, stored thinking would no longer be sent back.
#[test]
fn thinking_is_bound_to_its_request_as_in_the_first_release() {
    let world = World::new();
    let (b, _) = shared(&world, tool("b"));
    assert_eq!(stored_hash(&world, json!([]), ""), "86a206d1fe8f3cad");
    assert_eq!(stored_hash(&world, json!([]), "Hi"), "1ac9e0edbed72589");
    assert_eq!(stored_hash(&world, json!([tool("a"), b]), ""), "72887231636aac4c");
    assert_ne!(stored_hash(&world, json!([tool("other"), b]), "Hi"), "a2f38ae57b01413d");
    for _ in 0..2 {
        assert_eq!(stored_hash(&world, json!([tool("a"), b]), "Hi"), "a2f38ae57b01413d");
    }
}
