//! Structured output, and values that grow as they stream.

use agentfold::Code;
use agentfold::internals::json::{Partial, Writer};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::json::random_value;
use crate::sim::{Provider, Response, Run, World, say, with};

fn ask(schema: &Value, responses: Vec<Response>, config: Value) -> (Run, Provider) {
    let world = World::new();
    let provider = world.provider(responses);
    let agent = json!({ "model": provider.model_with(config), "output": { "json": schema.to_string() }, "partials": true });
    (world.run(agent, "Go"), provider)
}

fn city() -> Value {
    json!({ "type": "object", "properties": { "size": { "type": "integer", "minimum": 1 } }, "required": ["size"] })
}

fn sent(protocol: &str, schema: &Value) -> Value {
    ask(schema, vec![Response::error(400, "seen")], json!({ "protocol": protocol })).1.body(0)
}

#[test]
fn an_invalid_reply_goes_back_with_its_errors_and_never_enters_the_context() {
    let (run, provider) =
        ask(&city(), vec![say(r#"{"size":0}"#), say("```json\n{\"size\":2}\n```")], json!({}));
    let repair = &provider.body(1)["messages"];
    assert_eq!(repair[1]["content"], r#"{"size":0}"#);
    assert!(repair[2]["content"].as_str().unwrap().contains("output.size: expected at least 1, got 0"));
    assert_eq!(run.events_of("retry")[0]["error"]["code"], "invalid_output");
    let result = run.result();
    assert_eq!(
        json!([result["output"]["value"], result["steps"], result["usage"]["input"]]),
        json!([{ "size": 2 }, 1, 20])
    );
    assert_eq!(run.messages().len(), 2);
}

#[test]
fn repair_ends_with_the_attempts() {
    let (run, provider) = ask(&city(), vec![say("no"); 3], json!({}));
    assert_eq!(
        (run.error().code, provider.requests().len(), run.messages().len()),
        (Code::InvalidOutput, 3, 1)
    );
}

#[test]
fn a_refusal_is_a_finish_reason_and_is_not_retried() {
    let result =
        ask(&city(), vec![Response::deltas([json!({ "refusal": "No." })], "stop")], json!({})).0.result();
    assert_eq!(
        json!([result["status"], result["finishReason"], result["output"]]),
        json!(["completed", "refusal", null])
    );
}

#[test]
fn each_protocol_is_asked_through_its_own_mechanism() {
    let closed = with(city(), json!({ "additionalProperties": false }));
    let format = json!({ "name": "output", "schema": closed, "strict": true });
    assert_eq!(sent("openai-compat", &city())["response_format"]["json_schema"], format);
    assert_eq!(
        sent("openai-responses", &city())["text"]["format"],
        with(format, json!({ "type": "json_schema" }))
    );
    assert_eq!(sent("gemini", &city())["generationConfig"]["responseJsonSchema"], city());
    let described = json!({ "properties": { "size": { "type": "integer", "description": "(minimum: 1)" } } });
    assert_eq!(sent("anthropic", &city())["output_config"]["format"]["schema"], with(closed, described));
}

#[test]
fn strict_mode_is_not_asked_for_a_schema_that_it_would_refuse() {
    for change in [
        json!({ "required": [] }),
        json!({ "additionalProperties": { "type": "string" } }),
        json!({ "properties": { "size": {} } }),
        json!({ "not": { "required": ["x"] } }),
    ] {
        assert_eq!(
            sent("openai-compat", &with(city(), change))["response_format"]["json_schema"]["strict"],
            false
        );
    }
}

#[test]
fn gemini_gets_a_recursive_schema_in_the_prompt_only_if_nothing_in_the_recursion_is_optional() {
    let own = json!({ "$ref": "#" });
    for (next, required, is_sent) in [
        (own.clone(), json!([]), true),
        (json!({ "type": "array", "items": own }), json!(["next"]), true),
        (json!({ "anyOf": [own, { "type": "null" }] }), json!(["next"]), true),
        (json!({ "type": "array", "items": own, "minItems": 1 }), json!(["next"]), false),
        (json!({ "anyOf": [own, { "type": "string" }] }), json!(["next"]), false),
    ] {
        let schema = json!({ "type": "object", "properties": { "next": next }, "required": required });
        let body = sent("gemini", &schema);
        assert_eq!(body["generationConfig"]["responseJsonSchema"].is_object(), is_sent, "{schema}");
        assert_eq!(body["systemInstruction"].is_object(), !is_sent, "{schema}");
    }
}

#[test]
fn an_output_that_is_no_object_is_wrapped_for_openai_alone_and_unwrapped_again() {
    let list = json!({ "type": "array", "items": { "anyOf": [{ "$ref": "#" }, { "$ref": "#/$defs/n" }] }, "$defs": { "n": { "type": "integer" } } });
    let (run, provider) = ask(&list, vec![say(r#"{"value": [1, [2]]}"#)], json!({}));
    let schema = &provider.body(0)["response_format"]["json_schema"]["schema"];
    assert_eq!(
        schema["properties"]["value"]["items"]["anyOf"],
        json!([{ "$ref": "#/properties/value" }, { "$ref": "#/$defs/n" }])
    );
    assert_eq!(schema["$defs"], list["$defs"]);
    assert_eq!(run.result()["output"]["value"], json!([1, [2]]));
    let edits: Vec<_> =
        run.events_of("text_delta").iter().flat_map(|it| it["partial"].as_array().unwrap().clone()).collect();
    assert_eq!(apply(&edits), json!([1, [2]]));
    assert_eq!(sent("gemini", &list)["generationConfig"]["responseJsonSchema"], list);
}

/// What the reader does with a partial value's edits.
fn apply(edits: &[Value]) -> Value {
    let (mut root, mut open, mut last) = (Value::Null, Vec::<String>::new(), String::new());
    let mut edits = edits.iter();
    while let Some(edit) = edits.next() {
        match edit.as_u64().unwrap() {
            0 => root = Value::Null,
            1 => {
                let (key, value) = (edits.next().unwrap().as_str().unwrap(), edits.next().unwrap());
                last = put(&mut root, open.last(), key, value.clone());
                open.extend((value.is_array() || value.is_object()).then(|| last.clone()));
            }
            2 => match root.pointer_mut(&last).unwrap() {
                Value::String(text) => text.push_str(edits.next().unwrap().as_str().unwrap()),
                other => panic!("text was appended to {other}"),
            },
            _ => drop(open.pop()),
        }
    }
    root
}

/// Gives the pointer to where the value went.
fn put(root: &mut Value, parent: Option<&String>, key: &str, value: Value) -> String {
    let Some(parent) = parent else {
        *root = value;
        return String::new();
    };
    match root.pointer_mut(parent).unwrap() {
        Value::Array(items) => {
            items.push(value);
            format!("{parent}/{}", items.len() - 1)
        }
        object => {
            object[key] = value;
            format!("{parent}/{}", key.replace('/', "~1"))
        }
    }
}

#[test]
fn a_value_fed_in_any_pieces_grows_into_itself_with_edits_in_proportion() {
    for seed in 0..3_000 {
        let mut random = Rng::with_seed(seed);
        let value = json!([random_value(&mut random, 4)]);
        let text: Vec<char> =
            if random.bool() { format!("{value:#}") } else { value.to_string() }.chars().collect();
        let (mut partial, mut edits) = (Partial::default(), Writer::default());
        edits.array(|edits| {
            text.chunks(random.usize(1..9)).for_each(|it| partial.push(&String::from_iter(it), edits))
        });
        let edits = edits.finish();
        assert!(edits.len() <= 10 * text.len());
        assert_eq!(apply(&serde_json::from_str::<Vec<Value>>(&edits).unwrap()), value, "seed {seed}");
    }
}
