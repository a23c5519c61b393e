//! However a run or a child ends, its events tell of all that its history holds, and it leaves nothing open.

use agentfold::Code;
use serde_json::{Value, json};

use crate::children::{as_tool, delegator, function};
use crate::pausing::guarded;
use crate::sim::{Run, Store, World, messages, say, with};

fn parent_of(world: &World, child: Value) -> Value {
    json!({ "model": delegator(world, &["child"], "{}").model(), "tools": [as_tool(world, "child", child)] })
}

/// The type of each event of a child, or for `done` its status, from the first of the type `from`.
fn child_events(run: &Run, from: &str) -> Vec<Value> {
    let events = run.events_of("child").into_iter().map(|wrapper| wrapper["event"].clone());
    let name = |event: Value| event["result"].get("status").unwrap_or(&event["type"]).clone();
    events.skip_while(|event| event["type"] != from).map(name).collect()
}

/// Takes its time, and notes its start.
fn slow_function(world: &World) -> Value {
    let clock = world.clone();
    world.function(move |_| {
        let clock = clock.clone();
        async move {
            clock.note("slow".into());
            clock.sleep(999).await;
            Ok(Value::Null)
        }
    })
}

fn abort_in_slow_function(world: &World, program: Value) -> Run {
    let mut run = world.start(program, "Go", &world.context());
    assert!(run.until(|_| !world.trace().is_empty()));
    run.abort();
    run.finish()
}

#[test]
fn the_calls_of_an_aborted_child_get_their_tool_results() {
    let world = World::new();
    let tool = with(world.tool("look"), json!({ "execute": slow_function(&world) }));
    let child = json!({ "model": delegator(&world, &["look"], "{}").model(), "tools": [tool] });
    let run = abort_in_slow_function(&world, parent_of(&world, child));
    assert_eq!(child_events(&run, "tool_call"), ["tool_call", "tool_result", "aborted"]);
}

#[test]
fn a_child_that_is_aborted_before_or_after_its_run_still_tells_of_its_end() {
    for hook in ["beforeRun", "afterRun"] {
        let world = World::new();
        let model = world.provider(vec![say("ok")]).model();
        let child = json!({ "model": model, "hooks": { hook: slow_function(&world) } });
        let run = abort_in_slow_function(&world, parent_of(&world, child));
        assert_eq!(child_events(&run, "done"), ["aborted"], "{hook}");
    }
}

#[test]
fn a_function_that_is_aborted_tells_of_its_end() {
    let world = World::new();
    let workflow = json!({ "workflow": { "sequence": [{ "function": slow_function(&world) }] } });
    assert_eq!(child_events(&abort_in_slow_function(&world, workflow), "done"), ["aborted"]);
}

#[test]
fn a_child_that_fails_after_its_pause_closes_its_calls_and_ends_once() {
    let world = World::new();
    let step = json!({ "agent": {
        "model": delegator(&world, &["pay"], "{}").model(),
        "tools": [guarded(&world, "pay")],
        "hooks": { "afterRun": world.thrower("no") },
    } });
    let run = world.run(json!({ "workflow": { "sequence": [step] } }), "Go");
    assert_eq!(child_events(&run, "step_end"), ["step_end", "tool_result", "error"]);
}

#[test]
fn a_fold_that_an_abort_leaves_in_the_history_has_its_event() {
    let (world, store) = (World::new(), Store::default());
    let agent = json!({
        "model": delegator(&world, &["look"], "{}").model(),
        "tools": [world.tool("look")],
        "fold": { "atTokens": 1, "keepSteps": 0, "summarize": world.hook(|_| json!("Folded")) },
    });
    let mut run =
        world.begin(agent, json!({ "input": "Go", "store": store.link(&world) }), &store.open(&world));
    assert!(run.until(|run| run.context.borrow().to_json().contains("Folded")));
    run.abort();
    assert_eq!(run.finish().events_of("fold").len(), 1);
}

#[test]
fn a_workflow_refuses_steering_before_its_first_poll_too() {
    let world = World::new();
    let workflow = json!({ "workflow": { "sequence": [function(&world, Value::clone)] } });
    let run = world.start(workflow, "Go", &world.context());
    assert!(!run.steer("Hurry"));
}

#[test]
fn a_run_that_is_refused_before_it_begins_leaves_a_restore_for_save_to_store() {
    let (world, store) = (World::new(), Store::default());
    let agent = json!({ "model": world.provider(vec![say("ok")]).model() });
    let (context, how) = (store.open(&world), json!({ "input": "Go", "store": store.link(&world) }));
    world.begin(agent.clone(), how.clone(), &context).finish();
    context.borrow_mut().restore("root").unwrap();

    let refusing = with(agent, json!({ "hooks": { "beforeRun": world.thrower("no") } }));
    assert_eq!(world.begin(refusing, how, &context).finish().error().code, Code::HookFailed);
    assert_eq!((messages(&store.open(&world)).len(), messages(&context).len()), (2, 0));

    assert_eq!(world.save(&store.link(&world), &context).finish().result(), true);
    assert_eq!(messages(&store.open(&world)).len(), 0);
}
