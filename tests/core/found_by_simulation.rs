//! Faults that tests/simulation found, each reduced to one run.

use agentfold::internals::js::Thrown;
use agentfold::internals::json;
use agentfold::{Code, Millis};
use serde_json::{Value, json};

use crate::children::{as_tool, delegator};
use crate::sim::{Ending, Response, Run, World, say, with};

fn parent_of(world: &World, child: Value) -> Value {
    let model = delegator(world, &["child"], r#"{"input":"Look"}"#).model();
    json!({ "model": model, "tools": [as_tool(world, "child", child)] })
}

/// A function that returns `value` after `duration`.
fn slow(world: &World, duration: Millis, value: Value) -> Value {
    let own_world = world.clone();
    world.function(move |_| {
        let (world, value) = (own_world.clone(), value.clone());
        async move {
            world.sleep(duration).await;
            Ok(value)
        }
    })
}

/// What a late reader is told of the run's children, from the position `start` on.
fn replay_children(run: &Run, start: usize) -> Vec<Value> {
    let context = run.context.borrow();
    let replayed = json::encode(context.replay(start, context.next_position()).as_slice());
    let events: Vec<Value> = serde_json::from_str(&replayed).unwrap();
    events.iter().filter_map(|event| event.get("event").cloned()).collect()
}

#[test]
fn a_replay_has_the_results_that_close_a_paused_childs_calls() {
    let world = World::new();
    let tool = with(world.tool("look"), json!({ "needsApproval": true }));
    let agent =
        parent_of(&world, json!({ "model": delegator(&world, &["look"], "{}").model(), "tools": [tool] }));
    let context = world.run(agent.clone(), "Go").context;
    let start = context.borrow().next_position();

    // The abort comes during the first write, before the child is resumed.
    let append = slow(&world, 1, true.into());
    let mut run = world.begin(agent, json!({ "resume": {}, "store": { "append": append } }), &context);
    run.poll();
    run.abort();
    let events = replay_children(&run.finish(), start);
    assert_eq!(events.iter().map(|event| &event["type"]).collect::<Vec<_>>(), ["tool_result", "done"]);
}

#[test]
fn a_child_that_fails_without_a_recorded_start_has_a_stored_ending() {
    let world = World::new();
    let hooks = json!({ "beforeRun": world.thrower("no") });
    let agent = parent_of(&world, json!({ "model": world.provider(vec![]).model(), "hooks": hooks }));
    let workflow = json!({ "workflow": { "sequence": [{ "function": world.thrower("no") }] } });
    for program in [agent, workflow] {
        let events = replay_children(&world.run(program, "Go"), 0);
        assert_eq!(events.iter().map(|event| &event["error"]["code"]).collect::<Vec<_>>(), ["hook_failed"]);
    }
}

#[test]
fn a_function_that_is_aborted_has_a_stored_ending() {
    let world = World::new();
    let workflow =
        json!({ "workflow": { "sequence": [{ "function": world.function(|_| std::future::pending()) }] } });
    let mut run = world.start(workflow, "Go", &world.context());
    run.poll();
    run.abort();
    let events = replay_children(&run.finish(), 0);
    assert_eq!(events.iter().map(|event| &event["result"]["status"]).collect::<Vec<_>>(), ["aborted"]);
}

#[test]
fn what_a_childs_after_tool_throws_has_the_labels_that_the_tool_gave() {
    let world = World::new();
    let execute = world.hook(|_| json!({ "$sent": [{ "label": ["pii"] }], "value": "Ada" }));
    let child = json!({
        "model": delegator(&world, &["look"], "{}").model(),
        "tools": [with(world.tool("look"), json!({ "execute": execute }))],
        "hooks": { "afterTool": world.thrower("cannot read Ada") },
    });
    let run = world.run(parent_of(&world, child), "Go");
    assert_eq!(run.failure().map(|error| error.code), Some(Code::ScopeViolation));
}

#[test]
fn what_a_childs_before_run_throws_has_the_labels_that_an_earlier_hook_gave() {
    let world = World::new();
    let look_up =
        world.hook(|_| json!({ "messages": [{ "role": "user", "content": "Ada", "scopes": ["pii"] }] }));
    let hooks = json!([{ "beforeRun": look_up }, { "beforeRun": world.thrower("cannot read Ada") }]);
    let run = world
        .run(parent_of(&world, json!({ "model": world.provider(vec![]).model(), "hooks": hooks })), "Go");
    assert_eq!(run.failure().map(|error| error.code), Some(Code::ScopeViolation));
}

#[test]
fn a_throw_of_on_usage_for_a_child_that_timed_out_is_in_the_stored_ending() {
    let world = World::new();
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 7, "completion_tokens": 1 } });
    let stalled = world.provider(vec![Response::events([usage]).cut(1, Ending::Hang)]);
    let mut agent = parent_of(&world, json!({ "model": stalled.model() }));
    agent["tools"][0]["timeoutMs"] = 5.into();
    let on_usage = world.function(|report| async move {
        let is_childs = report["usage"]["input"] == 7;
        if is_childs { Err(Thrown::with_message("no credit")) } else { Ok(Value::Null) }
    });
    let run = world.run(with(agent, json!({ "maxSteps": 1, "hooks": { "onUsage": on_usage } })), "Go");
    let ending = json::encode(run.context.borrow().branch().progress().ending);
    let ending: Value = serde_json::from_str(&ending).unwrap();
    assert_eq!((run.error().code, &ending["code"]), (Code::HookFailed, &json!("hook_failed")));
}

#[test]
fn a_child_that_ends_after_on_usage_threw_for_its_sibling_is_stored_as_it_is_told() {
    let world = World::new();
    let stops = json!({ "beforeStep": slow(&world, 5, json!({ "stop": true })) });
    let steps = json!({
        "stops": { "agent": { "model": world.provider(vec![]).model(), "hooks": stops } },
        "asks": { "agent": { "model": world.provider(vec![say("Hello")]).model() } },
    });
    // The slow hook keeps the sibling waiting, so that it does not fail first.
    let hooks =
        json!([{ "onUsage": world.thrower("no credit") }, { "onUsage": slow(&world, 9, Value::Null) }]);
    let run = world.run(json!({ "workflow": { "parallel": steps }, "run": { "hooks": hooks } }), "Go");
    assert_eq!(run.events_of("child").iter().filter(|it| it["event"]["type"] == "error").count(), 1);
    assert_eq!(replay_children(&run, 0).iter().filter(|event| event["type"] == "error").count(), 1);
}
