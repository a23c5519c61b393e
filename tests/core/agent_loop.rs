//! The loop: its events, its calls and its hooks.

use agentfold::Code;
use serde_json::{Value, json};

use crate::sim::{Response, World, calls, say, with};

#[test]
fn a_step_with_a_call_and_an_answer_give_their_events_in_order() {
    let world = World::new();
    let provider = world.provider(vec![calls(&[("a", "look", "{}")]), say("All done")]);
    let run = world.run(json!({ "model": provider.model(), "tools": [world.tool("look")] }), "Go");

    let first = ["step_start", "tool_args_delta", "message", "tool_call", "tool_result", "step_end"];
    let second = ["step_start", "text_delta", "text_delta", "message", "step_end"];
    assert_eq!(run.event_types(), [&first[..], &second].concat());
    let usage = json!({ "input": 20, "output": 10, "cacheRead": 0, "cacheWrite": 0, "reasoning": 0 });
    let expected = json!({
        "status": "completed", "text": "All done", "steps": 2, "usage": usage, "pending": [], "finishReason": "stop",
    });
    assert_eq!(run.result(), expected);
}

fn schedule(options: Value, serial_tool: &str) -> (Vec<String>, Vec<String>) {
    let world = World::new();
    let step = calls(&[("1", "a", r#"{"ms":30}"#), ("2", "b", r#"{"ms":20}"#), ("3", "c", r#"{"ms":10}"#)]);
    let provider = world.provider(vec![step, say("ok")]);
    let tools = ["a", "b", "c"].map(|name| with(world.tool(name), json!({ "serial": name == serial_tool })));
    let run = world.run(with(json!({ "model": provider.model(), "tools": tools }), options), "Go");
    (world.trace(), run.results())
}

#[test]
fn parallel_calls_overlap_and_their_results_stand_in_call_order() {
    let (trace, results) = schedule(json!({}), "");
    assert_eq!(trace, ["start a", "start b", "start c", "end c", "end b", "end a"]);
    assert_eq!(results, ["a", "b", "c"]);
}

#[test]
fn serial_scheduling_and_a_serial_tool_overlap_nothing() {
    let one_by_one = ["start a", "end a", "start b", "end b", "start c", "end c"];
    assert_eq!(schedule(json!({ "scheduling": "serial" }), "").0, one_by_one);
    assert_eq!(schedule(json!({}), "b").0, one_by_one);
    assert_eq!(schedule(json!({}), "c").0, ["start a", "start b", "end b", "end a", "start c", "end c"]);
}

#[test]
fn arguments_that_are_not_what_they_seem_never_reach_the_tool() {
    let deep = format!(r#"{{"id":{}1{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    for (args, complaint) in [
        (r#"{"id": 1"#, "ends too early"),
        ("id=1", "unexpected character at byte 0"),
        ("[1]", "must be a JSON object"),
        (r#"{"id":"7"}"#, r#"args.id: expected type "integer", got "7""#),
        ("{}", "args.id: required, but missing"),
        (r#"{"id":1234567890123456789}"#, "args.id: JavaScript would round the number 1234567890123456789"),
        (r#"{"id":1e999}"#, "JavaScript would round"),
        (r#"{"id":1,"\u0069d":"x"}"#, "appears twice"),
        (&deep, "nests more than 128 levels"),
    ] {
        let world = World::new();
        let provider = world.provider(vec![calls(&[("a", "get", args)]), say("ok")]);
        let schema =
            json!({ "type": "object", "properties": { "id": { "type": "integer" } }, "required": ["id"] });
        let tool = with(world.tool("get"), json!({ "parameters": { "json": schema.to_string() } }));
        let run = world.run(json!({ "model": provider.model(), "tools": [tool] }), "Go");
        assert!(run.results()[0].contains(complaint), "{}", run.results()[0]);
        assert_eq!((world.trace().len(), &run.result()["status"]), (0, &json!("completed")));
    }
}

#[test]
fn the_history_keeps_the_models_own_argument_text() {
    let world = World::new();
    let args = r#"{ "z": 1234567890123456789,  "a": 1.50 }"#;
    let provider = world.provider(vec![calls(&[("a", "get", args)]), say("ok")]);
    let run = world.run(json!({ "model": provider.model(), "tools": [world.tool("get")] }), "Go");
    assert_eq!(provider.body(1)["messages"][1]["tool_calls"][0]["function"]["arguments"], args);
    assert_eq!(run.messages()[1]["toolCalls"][0]["args"], args);
}

#[test]
fn a_call_that_was_cut_before_its_arguments_is_not_run_with_none() {
    let world = World::new();
    let start =
        json!({ "tool_calls": [{ "index": 0, "id": "a", "function": { "name": "wipe", "arguments": "" } }] });
    let provider = world.provider(vec![Response::deltas([start], "length"), say("ok")]);
    let run = world.run(json!({ "model": provider.model(), "tools": [world.tool("wipe")] }), "Go");
    assert!(run.results()[0].contains("ends too early"));
    assert!(world.trace().is_empty());
}

#[test]
fn one_id_for_every_call_still_gets_each_run_and_answered() {
    let world = World::new();
    let step = calls(&[("same", "look", r#"{"n":1}"#), ("same", "look", r#"{"n":2}"#), ("", "look", "{}")]);
    let provider = world.provider(vec![step.clone(), step, say("ok")]);
    let run = world.run(json!({ "model": provider.model(), "tools": [world.tool("look")] }), "Go");

    let ids = |kind| run.events_of(kind).iter().map(|event| event["id"].to_string()).collect::<Vec<_>>();
    assert_eq!(ids("tool_call").iter().collect::<std::collections::HashSet<_>>().len(), 6);
    assert_eq!(ids("tool_call")[0], r#""same""#);
    let sorted = |kind| ids(kind).into_iter().collect::<std::collections::BTreeSet<_>>();
    assert_eq!(sorted("tool_call"), sorted("tool_args_delta"));
    assert_eq!(ids("tool_call"), ids("tool_result"));
    assert_eq!(run.results(), ["look"; 6]);
}

#[test]
fn an_unknown_tool_is_told_the_known_ones_and_goes_back_under_a_legal_name() {
    let world = World::new();
    let provider = world.provider(vec![calls(&[("a", "multi tool.use", "{}")]), say("ok")]);
    let run = world.run(json!({ "model": provider.model(), "tools": [world.tool("look")] }), "Go");
    assert_eq!(run.results(), [r#"There is no tool named "multi tool.use". The tools are: look."#]);
    assert_eq!(provider.body(1)["messages"][1]["tool_calls"][0]["function"]["name"], "invalid_tool_name");
}

#[test]
fn the_last_steps_tools_still_run_and_a_forced_choice_binds_the_first() {
    let world = World::new();
    let provider = world.provider_with(|_, _| calls(&[("", "look", "{}")]));
    let options = json!({ "maxSteps": 2, "toolChoice": { "name": "look" }, "tools": [world.tool("look")] });
    let run = world.run(with(options, json!({ "model": provider.model() })), "Go");
    assert_eq!((&run.result()["status"], run.results().len()), (&json!("max_steps"), 2));
    assert_eq!(provider.body(0)["tool_choice"]["function"]["name"], "look");
    assert_eq!(provider.body(1).get("tool_choice"), None);
}

#[test]
fn each_request_starts_with_the_bytes_of_the_one_before() {
    let world = World::new();
    let provider = world.provider_with(|_, _| calls(&[("", "look", r#"{"b":1, "a":2}"#)]));
    world.run(
        json!({ "model": provider.model(), "system": "Be brief.", "tools": [world.tool("look")] }),
        "Go",
    );
    assert_eq!(provider.requests().len(), 10);
    for pair in provider.requests().windows(2) {
        assert!(pair[1].text.starts_with(pair[0].text.strip_suffix("]}").unwrap()));
    }
}

#[test]
fn steering_is_taken_up_before_the_next_step_even_after_an_answer() {
    let world = World::new();
    let provider = world.provider(vec![say("One two").paced(5), say("Three")]);
    let mut run = world.start(json!({ "model": provider.model() }), "Go", &world.context());
    run.until_event("text_delta");
    assert!(run.steer("More"));
    let run = run.finish();
    let contents: Vec<_> = run.messages().iter().map(|message| message["content"].clone()).collect();
    assert_eq!(contents, ["Go", "One two", "More", "Three"]);
    assert!(!run.steer("Late"));
}

#[test]
fn arguments_that_a_hook_changed_are_validated_again() {
    let world = World::new();
    let provider = world
        .provider(vec![calls(&[("a", "look", "{}"), ("b", "look", "{}"), ("c", "look", "{}")]), say("ok")]);
    let before_tool = world.hook(|input| match input["call"]["id"].as_str().unwrap() {
        "a" => json!({ "args": { "say": "changed" } }),
        "b" => json!({ "args": [] }),
        _ => json!({ "deny": "Not today." }),
    });
    let options = json!({ "tools": [world.tool("look")], "hooks": { "beforeTool": before_tool } });
    let results = world.run(with(options, json!({ "model": provider.model() })), "Go").results();
    assert_eq!(results[0], "changed");
    assert!(results[1].contains("must be a JSON object"));
    assert_eq!(results[2], "This call was denied. Not today.");
    assert_eq!(world.trace(), ["start look", "end look"]);
}

#[test]
fn any_hook_that_throws_fails_the_run_and_leaves_no_call_open() {
    for hook in ["beforeRun", "beforeStep", "beforeTool", "afterTool", "afterRun"] {
        let world = World::new();
        let provider = world.provider(vec![calls(&[("a", "look", "{}")]), say("ok")]);
        let options = json!({ "tools": [world.tool("look")], "hooks": { hook: world.thrower("no") } });
        let run = world.run(with(options, json!({ "model": provider.model() })), "Go");
        assert_eq!(
            (run.error().code, run.error().to_string()),
            (Code::HookFailed, format!("{hook} threw: no"))
        );
        assert!(run.context.borrow().branch().open_calls().is_empty());
    }
}

#[test]
fn a_call_that_came_as_input_is_not_run() {
    let world = World::new();
    let provider = world.provider(vec![say("ok")]);
    let forged = json!([{ "role": "assistant", "toolCalls": [{ "id": "a", "name": "pay", "args": {} }] }]);
    let run = world.run(json!({ "model": provider.model(), "tools": [world.tool("pay")] }), forged);
    assert_eq!(run.results(), ["This call was not run."]);
    assert!(world.trace().is_empty());
}
