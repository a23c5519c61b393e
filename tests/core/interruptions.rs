//! Aborts and time-outs: each cancels what was under way, and leaves a history that the next run can use.

use agentfold::Code;
use serde_json::{Value, json};

use crate::sim::{Ending, World, calls, say, with};

/// Panics unless each call of a chat request is followed by exactly one result, in order.
pub fn assert_calls_are_answered(request: &Value) {
    let mut waiting: Vec<&Value> = Vec::new();
    for message in request["messages"].as_array().unwrap() {
        if message["role"] == "tool" {
            assert_eq!(waiting.remove(0), &message["tool_call_id"], "{request}");
        } else {
            assert!(waiting.is_empty(), "{request}");
            waiting =
                message["tool_calls"].as_array().into_iter().flatten().map(|call| &call["id"]).collect();
        }
    }
    assert!(waiting.is_empty(), "{request}");
}

#[test]
fn after_an_abort_at_any_moment_the_context_serves_a_new_run() {
    let mut aborts = 0;
    for moment in 0.. {
        let world = World::new();
        let step = calls(&[("a", "slow", r#"{"ms":4}"#), ("b", "alone", r#"{"ms":2}"#), ("c", "slow", "{}")]);
        let provider = world.provider(vec![step.paced(1), say("It is done").paced(1)]);
        let tools = json!([world.tool("slow"), with(world.tool("alone"), json!({ "serial": true }))]);
        let mut run =
            world.start(json!({ "model": provider.model(), "tools": tools }), "Go", &world.context());
        if !run.until(|_| world.now() >= moment) {
            break;
        }
        run.abort();
        assert!(run.poll(), "an abort waits for nothing");
        assert_eq!((&run.result()["status"], provider.open_connections()), (&json!("aborted"), 0));
        assert_eq!(run.events_of("tool_call").len(), run.events_of("tool_result").len());

        let next = world.provider(vec![say("ok")]);
        let again = world.start(json!({ "model": next.model() }), "Again", &run.context).finish();
        assert_eq!(again.result()["status"], "completed");
        assert_calls_are_answered(&next.body(0));
        aborts += 1;
    }
    assert!(aborts > 15);
}

#[test]
fn an_abort_tells_a_call_that_started_from_one_that_did_not() {
    let world = World::new();
    let provider = world.provider(vec![calls(&[("a", "pay", r#"{"ms":100}"#), ("b", "pay", "{}")])]);
    let agent = json!({ "model": provider.model(), "tools": [world.tool("pay")], "scheduling": "serial" });
    let mut run = world.start(agent, "Go", &world.context());
    run.until_event("tool_call");
    run.abort();
    let results = run.finish().results();
    assert!(results[0].contains("outcome is unknown"));
    assert_eq!(results[1], "This call was not run.");
    assert_eq!(world.trace(), ["start pay", "cancel pay"]);
}

#[test]
fn each_time_out_ends_the_request_at_its_time_and_names_its_option() {
    for (option, response, time) in [
        ("firstByteMs", say("late").paced(1_000), 100),
        ("firstByteMs", say("").cut(0, Ending::Hang), 100),
        ("idleMs", say("a b c d").paced(60).cut(3, Ending::Hang), 4 * 60 + 100),
        ("runMs", say("a b c d").paced(30), 100),
    ] {
        let world = World::new();
        let provider = world.provider(vec![response]);
        let options = json!({ "timeouts": { option: 100 }, "retry": { "attempts": 1 } });
        let run = world.run(with(options, json!({ "model": provider.model() })), "Go");
        assert_eq!((run.error().code, world.now(), provider.open_connections()), (Code::Timeout, time, 0));
        assert!(run.error().message.contains(option));
        assert_eq!(run.messages().len(), 1);
    }
}

#[test]
fn a_tool_that_times_out_is_cancelled_and_the_run_goes_on() {
    let world = World::new();
    let provider = world
        .provider(vec![calls(&[("a", "slow", r#"{"ms":999}"#), ("b", "own", r#"{"ms":999}"#)]), say("ok")]);
    let tools = json!([world.tool("slow"), with(world.tool("own"), json!({ "timeoutMs": 20 }))]);
    let run =
        world.run(json!({ "model": provider.model(), "tools": tools, "timeouts": { "toolMs": 50 } }), "Go");
    assert_eq!(world.trace(), ["start slow", "start own", "cancel own", "cancel slow"]);
    assert!(run.results()[0].contains("timed out after 50 ms") && run.results()[1].contains("after 20 ms"));
    assert_eq!(run.result()["text"], "ok");
}

#[test]
fn a_server_that_keeps_the_connection_after_its_last_event_does_not_hold_the_run() {
    let world = World::new();
    let provider = world.provider(vec![say("ok").cut(usize::MAX, Ending::Hang)]);
    let run = world.run(json!({ "model": provider.model() }), "Go");
    assert_eq!((&run.result()["text"], provider.open_connections()), (&json!("ok"), 0));
    assert!(world.now() < 1_000);
}

#[test]
fn a_second_run_and_a_write_are_refused_until_the_first_ends() {
    let world = World::new();
    let provider = world.provider(vec![say("a b").paced(5)]);
    let context = world.context();
    let first = world.start(json!({ "model": provider.model() }), "Go", &context);
    let second = world.start(json!({ "model": provider.model() }), "Me too", &context).finish();
    assert_eq!(second.error().code, Code::ContextBusy);
    assert_eq!(context.borrow_mut().restore("root").unwrap_err().code(), Code::ContextBusy);
    assert_eq!(first.finish().messages().len(), 2);
    context.borrow_mut().restore("root").unwrap();
}
