//! A tool's schema is adapted to each vendor, and its arguments are checked against the original.

use serde_json::{Value, json};

use crate::hand_off::{PROTOCOLS, objects};
use crate::profiles::{Sent, sent};
use crate::sim::{World, calls, say, with};

fn tool(schema: &Value, options: Value) -> Value {
    with(json!({ "name": "look", "parameters": { "json": schema.to_string() } }), options)
}

fn holding(property: Value) -> Value {
    json!({ "type": "object", "properties": { "it": property }, "required": ["it"] })
}

fn send(protocol: &str, schema: &Value, options: Value) -> Sent {
    sent(json!({ "protocol": protocol }), json!({ "tools": [tool(schema, options)] }), json!("Go"))
}

fn adapted(protocol: &str, property: Value) -> Value {
    let body = send(protocol, &holding(property), json!({})).body;
    objects(&body["tools"]).into_iter().find_map(|object| object.get("it")).unwrap().clone()
}

#[test]
fn every_vendor_gets_items_for_a_list_and_the_current_form_of_a_tuple() {
    let text = json!({ "type": "string" });
    for protocol in PROTOCOLS {
        let nested = json!({ "anyOf": [{ "type": ["array", "null"] }] });
        assert_eq!(adapted(protocol, nested)["anyOf"][0]["items"], json!({}), "{protocol}");
        let tuple = adapted(protocol, json!({ "type": "array", "items": [text], "additionalItems": text }));
        assert_eq!(tuple, json!({ "type": "array", "prefixItems": [text], "items": text }), "{protocol}");
    }
    let closed = json!({ "type": "array", "items": [text, { "$ref": "#/properties/it/items/0" }], "additionalItems": false });
    let members = json!([text, { "$ref": "#/properties/it/prefixItems/0" }]);
    assert_eq!(
        adapted("anthropic", closed.clone()),
        json!({ "type": "array", "prefixItems": members, "items": false })
    );
    assert_eq!(
        adapted("openai-compat", closed),
        json!({ "type": "array", "prefixItems": members, "items": {}, "maxItems": 2 })
    );
}

#[test]
fn a_keyword_is_changed_only_for_the_vendor_that_refuses_it() {
    let tagged =
        json!({ "oneOf": [{ "properties": { "const": { "const": "a" } }, "default": { "const": 1 } }] });
    let listed =
        json!({ "oneOf": [{ "properties": { "const": { "enum": ["a"] } }, "default": { "const": 1 } }] });
    assert_eq!([adapted("gemini", tagged.clone()), adapted("anthropic", tagged.clone())], [listed, tagged]);

    let guarded = json!({ "type": "string", "pattern": "^(?!x)", "description": "A name" });
    let told = json!({ "type": "string", "description": "A name (pattern: \"^(?!x)\")" });
    assert_eq!(
        [adapted("openai-responses", guarded.clone()), adapted("anthropic", guarded.clone())],
        [told.clone(), guarded.clone()]
    );
    let output = json!({ "output": { "json": holding(guarded).to_string() } });
    let format = &sent(json!({}), output, json!("Go")).body["response_format"]["json_schema"];
    assert_eq!([&format["strict"], &format["schema"]["properties"]["it"]], [&json!(true), &told]);
}

#[test]
fn a_reference_into_a_union_at_the_root_still_leads_somewhere() {
    let members = [
        holding(json!({ "type": "string" })),
        json!({ "allOf": [{ "properties": { "b": { "$ref": "#/anyOf/0/properties/it" } } }] }),
    ];
    let body = send("anthropic", &json!({ "type": "object", "anyOf": members }), json!({})).body;
    let schema = &body["tools"][0]["input_schema"];
    let reference = schema["properties"]["b"]["$ref"].as_str().unwrap();
    assert_eq!(
        (schema.get("anyOf"), schema.pointer(&reference[1..])),
        (None, Some(&json!({ "type": "string" })))
    );
}

#[test]
fn arguments_are_checked_against_the_schema_as_it_was_written() {
    let world = World::new();
    let provider = world.provider(vec![calls(&[("a", "look", r#"{"it":"xy"}"#)]), say("ok")]);
    let look =
        tool(&holding(json!({ "pattern": "^(?!x)" })), json!({ "execute": world.tool("look")["execute"] }));
    let run = world.run(json!({ "model": provider.model(), "tools": [look] }), "Go");
    assert!(run.results()[0].starts_with("Invalid arguments") && world.trace().is_empty());
}

#[test]
fn a_strict_tool_is_enforced_where_its_schema_allows() {
    let (schema, strict) = (holding(json!({ "type": "string" })), json!({ "strict": true }));
    for protocol in ["openai-compat", "openai-responses", "anthropic"] {
        let is_strict = |schema: &Value| {
            let Sent { body, warnings, .. } = send(protocol, schema, strict.clone());
            let text = body["tools"].to_string();
            [
                text.contains(r#""strict":true"#),
                text.contains(r#""additionalProperties":false"#),
                warnings.is_empty(),
            ]
        };
        assert_eq!(is_strict(&schema), [true; 3], "{protocol}");
        assert_eq!(is_strict(&holding(json!({}))), [false; 3], "{protocol}");
    }
    let gemini = send("gemini", &schema, strict).body;
    assert_eq!(gemini["toolConfig"]["functionCallingConfig"]["mode"], "VALIDATED");
    assert!(!gemini.to_string().contains("strict"));
}
