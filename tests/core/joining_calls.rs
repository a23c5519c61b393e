//! Streamed calls that repeat, or change their id or index on the way. The replies here are synthetic.

use serde_json::{Value, json};

use crate::hand_off::refusal;
use crate::sim::{Response, Run, World};

const OSLO: &str = r#"{"city":"Oslo"}"#;
const ROME: &str = r#"{"city":"Rome"}"#;

/// An index, which is left out if negative, an id, a name and some arguments.
type Fragment<'a> = (i64, &'a str, &'a str, &'a str);

fn play(protocol: &str, response: Response) -> Run {
    let world = World::new();
    let model = world.provider(vec![response, refusal()]).model_with(json!({ "protocol": protocol }));
    world.run(json!({ "model": model, "maxSteps": 1 }), "Go")
}

fn stream(fragments: &[Fragment]) -> Run {
    let deltas = fragments.iter().map(|&(index, id, name, arguments)| {
        let function = json!({ "name": name, "arguments": arguments });
        json!({ "tool_calls": [{ "index": (index >= 0).then_some(index), "id": id, "function": function }] })
    });
    play("openai-compat", Response::deltas(deltas, "tool_calls"))
}

/// Each call as its name and its arguments.
fn calls_of(run: &Run) -> Vec<String> {
    let calls = run.events_of("tool_call");
    for delta in run.events_of("tool_args_delta") {
        assert!(calls.iter().any(|call| call["id"] == delta["id"]), "{delta} belongs to no call");
    }
    calls.iter().map(|call| format!("{} {}", call["name"].as_str().unwrap(), call["args"])).collect()
}

#[test]
fn a_call_that_is_repeated_or_renumbered_is_one_call() {
    let streams: &[&[Fragment]] = &[
        &[(0, "a", "look", OSLO), (0, "a", "look", OSLO)],
        &[(0, "a", "look", OSLO), (1, "a", "look", OSLO), (2, "a", "look", OSLO)],
        &[(0, "a", "look", OSLO), (0, "a", "look", r#"{ "city": "Oslo" }"#)],
        &[(0, "a", "look", OSLO), (0, "", "", OSLO)],
        &[(0, "a", "look", OSLO), (0, "b", "", OSLO)],
        &[(0, "", "look", OSLO), (0, "", "look", OSLO)],
        &[(-1, "a", "look", OSLO), (-1, "a", "look", OSLO)],
        &[
            (0, "a", "look", ""),
            (0, "", "", OSLO),
            (0, "a", "look", ""),
            (0, "", "", "{"),
            (0, "", "", &OSLO[1..]),
        ],
        &[(0, "a", "look", "{"), (0, "", "", &OSLO[1..]), (0, "a", "look", OSLO)],
        &[(0, "a", "look", ""), (0, "b", "", OSLO)],
        &[(0, "a", "look", ""), (0, "b", "", "{"), (0, "c", "", &OSLO[1..])],
        &[(0, "a", "look", ""), (0, "b", "look", "{"), (0, "c", "look", &OSLO[1..])],
        &[(0, "a", "look", "{"), (1, "a", "", &OSLO[1..])],
        &[(0, "a", "look", ""), (1, "", "", "{"), (2, "", "", &OSLO[1..])],
        &[(0, "a", "look", "{}"), (0, "", "", OSLO)],
        &[(0, "a", "look", ""), (0, "b", "look", ""), (0, "c", "look", ""), (0, "d", "look", OSLO)],
        &[(0, "a", "look", "{"), (0, "b", "look", &OSLO[1..]), (0, "c", "look", "")],
        &[(0, "a", "look", ""), (1, "b", "", OSLO)],
        &[(0, "a", "look", "{"), (0, "", "", &OSLO[..8]), (0, "", "", OSLO)],
        &[(0, "a", "look", OSLO), (0, "", "", "{}")],
        &[(0, "a", "look", OSLO), (0, "a", "look", "")],
    ];
    for fragments in streams {
        assert_eq!(calls_of(&stream(fragments)), [format!("look {OSLO}")], "{fragments:?}");
    }
}

#[test]
fn calls_that_differ_in_id_name_or_arguments_stay_apart() {
    let look = |args: &str| format!("look {args}");
    let cases: &[(&[Fragment], [String; 2])] = &[
        (&[(0, "a", "look", OSLO), (0, "b", "look", OSLO)], [look(OSLO), look(OSLO)]),
        (&[(0, "", "look", OSLO), (1, "", "look", OSLO)], [look(OSLO), look(OSLO)]),
        (&[(-1, "", "look", OSLO), (-1, "", "look", OSLO)], [look(OSLO), look(OSLO)]),
        (&[(0, "a", "look", ""), (0, "b", "look", "")], [look("{}"), look("{}")]),
        (&[(0, "a", "look", "{}"), (1, "a", "look", OSLO)], [look("{}"), look(OSLO)]),
        (&[(0, "a", "look", OSLO), (1, "a", "look", "{}")], [look(OSLO), look("{}")]),
        (&[(0, "a", "look", OSLO), (0, "b", "", ROME)], [look(OSLO), format!(" {ROME}")]),
        (&[(0, "a", "look", OSLO), (0, "b", "look", ""), (0, "", "", OSLO)], [look(OSLO), look(OSLO)]),
        (&[(0, "a", "look", OSLO), (0, "a", "look", ROME)], [look(OSLO), look(ROME)]),
        (&[(0, "a", "look", OSLO), (0, "a", "", ROME)], [look(OSLO), look(ROME)]),
        (&[(0, "a", "look", OSLO), (0, "a", "look", ROME), (0, "a", "look", OSLO)], [look(OSLO), look(ROME)]),
        (
            &[(0, "a", "look", ""), (1, "a", "look", ""), (0, "", "", OSLO), (1, "", "", ROME)],
            [look(OSLO), look(ROME)],
        ),
        (&[(0, "a", "look", OSLO), (0, "a", "send", OSLO)], [look(OSLO), format!("send {OSLO}")]),
        (&[(0, "", "look", ""), (0, "", "send", OSLO)], [look("{}"), format!("send {OSLO}")]),
    ];
    for (fragments, expected) in cases {
        assert_eq!(calls_of(&stream(fragments)), expected, "{fragments:?}");
    }
}

#[test]
fn an_inner_object_is_not_taken_for_a_new_start() {
    for ids in [["a", "", ""], ["a", "b", "c"]] {
        let run = stream(&[
            (0, ids[0], "look", r#"{"city":"#),
            (0, ids[1], "look", OSLO),
            (0, ids[2], "look", "}"),
        ]);
        assert_eq!(calls_of(&run), [format!(r#"look {{"city":{OSLO}}}"#)], "{ids:?}");
    }
}

#[test]
fn a_second_value_that_nothing_announces_makes_the_call_invalid() {
    let run = stream(&[(0, "a", "look", OSLO), (0, "", "", ROME)]);
    assert_eq!(run.events_of("tool_call")[0]["args"], format!("{OSLO}{ROME}"));
}

#[test]
fn a_repeated_call_is_one_call_in_the_other_protocols_too() {
    let city = json!({ "city": "Oslo" });
    let item = json!({ "type": "function_call", "call_id": "a", "name": "look", "arguments": OSLO });
    let block = json!({ "type": "tool_use", "id": "a", "name": "look", "input": city });
    let part = json!({ "functionCall": { "id": "a", "name": "look", "args": city } });
    let bodies: [(&str, Value); 3] = [
        ("openai-responses", json!({ "output": [item, item] })),
        ("anthropic", json!({ "content": [block, block] })),
        (
            "gemini",
            json!({ "candidates": [{ "content": { "parts": [part, part] }, "finishReason": "STOP" }] }),
        ),
    ];
    for (protocol, body) in bodies {
        assert_eq!(
            calls_of(&play(protocol, Response::json(200, body))),
            [format!("look {OSLO}")],
            "{protocol}"
        );
    }
}
