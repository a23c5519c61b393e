//! Which output schemas OpenAI and Anthropic are asked to enforce.

use serde_json::{Map, Value, json};

use crate::hand_off::refusal;
use crate::sim::{World, with};

fn sent(protocol: &str, schema: &Value) -> Value {
    let world = World::new();
    let provider = world.provider(vec![refusal()]);
    let model = provider.model_with(json!({ "protocol": protocol }));
    world.run(json!({ "model": model, "output": { "json": schema.to_string() } }), "Go");
    provider.body(0)
}

fn openai_enforces(schema: &Value) -> bool {
    sent("openai-responses", schema)["text"]["format"]["strict"].as_bool().unwrap()
}

fn anthropic_enforces(schema: &Value) -> bool {
    sent("anthropic", schema)["output_config"]["format"].is_object()
}

/// An object of `count` required properties, which are all like `property`.
fn object(count: usize, property: Value) -> Value {
    let properties: Map<_, _> = (0..count).map(|index| (format!("p{index}"), property.clone())).collect();
    json!({ "type": "object", "required": properties.keys().collect::<Vec<_>>(), "properties": properties })
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn optional(count: usize) -> Value {
    with(object(count, text()), json!({ "required": [] }))
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

#[test]
fn anthropic_gets_no_more_optional_properties_or_unions_than_it_can_compile() {
    assert!(anthropic_enforces(&optional(10)));
    assert!(!anthropic_enforces(&optional(11)));
    for union in [json!({ "type": ["string", "null"] }), json!({ "oneOf": [text(), { "type": "null" }] })] {
        assert!(anthropic_enforces(&object(10, union.clone())));
        assert!(!anthropic_enforces(&object(11, union)));
    }
}

#[test]
fn for_anthropic_a_definition_counts_each_time_that_it_is_used() {
    let using = |times| with(object(times, reference("a")), json!({ "$defs": { "a": optional(5) } }));
    assert!(anthropic_enforces(&using(2)));
    assert!(!anthropic_enforces(&using(3)));
}

#[test]
fn recursion_by_any_route_is_for_openai_alone() {
    let list_of = |item| object(1, json!({ "type": "array", "items": item }));
    let definitions = json!({ "a": list_of(reference("b")), "b": list_of(reference("a")) });
    for schema in [
        list_of(json!({ "$ref": "#" })),
        list_of(json!({ "$ref": "#/properties/p0" })),
        with(object(1, reference("a")), json!({ "$defs": definitions })),
    ] {
        assert_eq!((openai_enforces(&schema), anthropic_enforces(&schema)), (true, false), "{schema}");
    }
}

#[test]
fn definitions_that_multiply_are_not_followed_to_their_end() {
    let level = |index: usize| (index.to_string(), object(10, reference(&(index + 1).to_string())));
    let definitions: Map<_, _> = (0..12).map(level).chain([("12".to_owned(), text())]).collect();
    assert!(!anthropic_enforces(&with(object(1, reference("0")), json!({ "$defs": definitions }))));
}

#[test]
fn neither_is_asked_to_enforce_a_form_that_it_refuses() {
    for property in [
        json!({ "type": "array" }),
        json!({ "type": "array", "prefixItems": [text()], "items": false }),
        json!({ "enum": [{ "size": 1 }] }),
        json!({ "type": "string", "anyOf": [{ "type": "string", "const": "a" }] }),
        with(object(1, text()), json!({ "allOf": [optional(2), reference("a")] })),
        with(object(1, text()), json!({ "patternProperties": { "^x": text() } })),
    ] {
        let schema = with(object(1, property), json!({ "$defs": { "a": optional(1) } }));
        assert_eq!((openai_enforces(&schema), anthropic_enforces(&schema)), (false, false), "{schema}");
    }
}

#[test]
fn openai_is_not_asked_to_enforce_a_schema_beyond_its_size_limits() {
    let nested = |levels| (1..levels).fold(text(), |inner, _| object(1, inner));
    let numbers = |count| json!({ "enum": (0..count).collect::<Vec<u32>>() });
    let words = |length| json!({ "enum": vec!["a".repeat(length); 300] });
    let named = |length| json!({ "type": "string", "const": "a".repeat(length) });
    for (within, beyond) in [
        (nested(10), nested(12)),
        (object(2, numbers(500)), object(2, numbers(501))),
        (object(1, words(40)), object(1, words(51))),
        (object(2, named(50_000)), object(2, named(60_001))),
    ] {
        assert_eq!((openai_enforces(&within), openai_enforces(&beyond)), (true, false));
    }
}

#[test]
fn the_members_of_an_intersection_stay_open_to_each_others_properties() {
    let schema = json!({ "type": "object", "allOf": [object(1, text()), optional(2)] });
    assert_eq!(sent("openai-responses", &schema)["text"]["format"]["schema"], schema);
}

#[test]
fn a_definition_that_nothing_uses_must_fit_too() {
    let schema = with(object(1, text()), json!({ "$defs": { "record": { "type": "object" } } }));
    assert_eq!((openai_enforces(&schema), anthropic_enforces(&schema)), (false, false));
}
