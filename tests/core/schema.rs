//! JSON Schema: the official suite, draft-07, and the wording of problems.

use agentfold::internals::json::schema::{check, validate};
use agentfold::internals::json::{Document, Path};
use serde_json::{Value, json};

use crate::outside_data::{announce, entries, folder, read_json};
use crate::sim::Regress;

fn usable(schema: &Value) -> Result<(), String> {
    check(Document::trusted(&schema.to_string()).root(), &Path::Root("schema"), &Regress)
}

fn problems(schema: &Value, value: &Value) -> Vec<String> {
    usable(schema).unwrap();
    let (schema, value) = (schema.to_string(), value.to_string());
    validate(Document::trusted(&schema).root(), Document::trusted(&value).root(), "args", &Regress)
}

/// Whether a schema uses what tool schemas do not: ids, anchors, other documents or `unevaluated*`.
fn is_out_of_scope(schema: &Value) -> bool {
    let text = schema.to_string();
    ["\"$id\"", "\"$anchor\"", "\"$dynamicRef\"", "\"unevaluated", "\"$ref\":\"http"]
        .iter()
        .any(|it| text.contains(it))
}

#[test]
fn the_official_suite_passes() {
    let Some(suite) = folder("json-schema") else { return };
    let (mut passed, mut skipped) = (0, 0);
    for file in entries(&suite).iter().filter(|path| path.extension().is_some_and(|it| it == "json")) {
        for group in read_json(file).as_array().unwrap() {
            // What is refused cannot be misjudged. All that is accepted must be judged rightly.
            if is_out_of_scope(&group["schema"]) && usable(&group["schema"]).is_err() {
                skipped += 1;
                continue;
            }
            for case in group["tests"].as_array().unwrap() {
                let is_valid = problems(&group["schema"], &case["data"]).is_empty();
                assert_eq!(is_valid, case["valid"], "{}: {}", group["description"], case["description"]);
                passed += 1;
            }
        }
    }
    announce(&format!("JSON Schema suite: {passed} cases passed, {skipped} groups skipped by rule"));
    assert!(passed > 900);
}

#[test]
fn the_keywords_of_older_drafts_are_applied() {
    let tuple = json!({ "items": [{ "type": "string" }], "additionalItems": { "type": "number" } });
    let dependent = json!({ "dependencies": { "a": ["b"], "c": { "required": ["d"] } } });
    let defined =
        json!({ "definitions": { "n": { "type": "number" } }, "items": { "$ref": "#/definitions/n" } });
    for (schema, valid, invalid) in [
        (&tuple, json!(["a", 1]), json!([1])),
        (&tuple, json!([]), json!(["a", "b"])),
        (&dependent, json!({ "a": 1, "b": 1 }), json!({ "a": 1 })),
        (&dependent, json!({ "c": 1, "d": 1 }), json!({ "c": 1 })),
        (&defined, json!([1]), json!(["1"])),
        (&json!({ "minimum": 1, "exclusiveMinimum": true }), json!(1.5), json!(1)),
        (&json!({ "type": "string", "nullable": true }), json!(null), json!(1)),
        (&json!({ "multipleOf": 0.01 }), json!(19.99), json!(19.999)),
    ] {
        assert_eq!(problems(schema, &valid), [""; 0]);
        assert_eq!(problems(schema, &invalid).len(), 1, "{schema} took {invalid}");
    }
}

#[test]
fn a_problem_names_the_path_and_what_was_expected() {
    let row = json!({ "properties": { "unit": { "enum": ["C", "F"] }, "n": { "minimum": 1 } }, "additionalProperties": false });
    let schema = json!({ "properties": { "rows": { "items": row } }, "required": ["city"] });
    assert_eq!(
        problems(&schema, &json!({ "rows": [{}, { "unit": "K", "n": 0, "x": 1 }] })),
        [
            r#"args.rows[1].unit: expected one of ["C","F"], got "K""#,
            "args.rows[1].n: expected at least 1, got 0",
            r#"args.rows[1].x: unknown property; expected only ["unit","n"]"#,
            "args.city: required, but missing",
        ]
    );
}

#[test]
fn an_unusable_schema_is_refused_by_the_path_of_its_keyword() {
    for (schema, expected) in [
        (json!({ "properties": { "a": { "type": "str" } } }), "schema.properties.a.type must be string,"),
        (json!({ "required": true }), "schema.required must be an array"),
        (json!({ "pattern": "(" }), "schema.pattern must hold a valid regular expression"),
        (json!({ "anyOf": [{ "$ref": "#/$defs/gone" }] }), "schema.anyOf[0].$ref is"),
        (json!({ "allOf": [{ "$ref": "#" }] }), "schema.# refers to itself without end"),
        (json!({ "$ref": "#/x", "x": { "minimum": "1" } }), "schema.#/x.minimum must be a number"),
        (json!({ "unevaluatedProperties": false }), "schema.unevaluatedProperties is not supported"),
    ] {
        let problem = usable(&schema).unwrap_err();
        assert!(problem.starts_with(expected), "{problem}");
    }
}

#[test]
fn alternatives_that_would_take_exponential_time_are_given_up_on() {
    let option = json!({ "items": { "$ref": "#" }, "minItems": 2 });
    let nested = (0..60).fold(json!([]), |inner, _| json!([inner]));
    assert!(problems(&json!({ "anyOf": [option, option] }), &nested)[0].contains("too complex"));
}

#[test]
fn a_tag_picks_the_alternative_whose_problems_are_told() {
    let shape = |kind: &str, size: &str| {
        let properties = json!({ "kind": { "const": kind }, size: { "type": "number" } });
        json!({ "type": "object", "properties": properties, "required": ["kind", size] })
    };
    for keyword in ["anyOf", "oneOf"] {
        let schema = json!({ keyword: [shape("circle", "radius"), shape("square", "side")] });
        assert!(problems(&schema, &json!({ "kind": "square", "side": 1 })).is_empty());
        let told = problems(&schema, &json!({ "kind": "square", "side": "1" }));
        assert!(told.len() == 1 && told[0].starts_with("args.side: expected"), "{told:?}");
        for untagged in [json!({ "kind": "star" }), json!({}), json!(7)] {
            assert!(problems(&schema, &untagged)[0].contains("none of the alternatives"), "{untagged}");
        }
    }
}
