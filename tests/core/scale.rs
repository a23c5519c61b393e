//! The widest step and long runs. Work that grew with the cube of their size would take these hours.

use agentfold::internals::history::History;
use serde_json::{Value, json};

use crate::children::{as_tool, function};
use crate::pausing::{guarded, pending_ids};
use crate::sim::{Run, Store, World, calls, messages, say};
use crate::tree::share;

const SIZE: usize = 1_000;

/// Call `n` says `n`. They end in an order unlike their own.
fn caller(world: &World, tool: Value) -> Value {
    let args: Vec<_> = (0..SIZE).map(|n| json!({ "say": n, "ms": n * 7 % 5 }).to_string()).collect();
    let step: Vec<_> = args.iter().map(|args| ("", "work", args.as_str())).collect();
    json!({ "model": world.provider(vec![calls(&step), say("Done")]).model(), "tools": [tool] })
}

fn assert_in_call_order(run: &Run) {
    assert_eq!(run.results(), (0..SIZE).map(|n| n.to_string()).collect::<Vec<_>>());
}

#[test]
fn a_step_with_the_most_calls_runs_and_loads() {
    let (world, store) = (World::new(), Store::default());
    let how = json!({ "input": "Go", "store": store.link(&world) });
    let run = world.begin(caller(&world, world.tool("work")), how, &store.open(&world)).finish();
    assert_in_call_order(&run);
    assert_eq!(messages(&store.open(&world)), run.messages());
}

#[test]
fn a_step_with_the_most_calls_can_be_given_as_input_and_merged() {
    let world = World::new();
    let first = world.run(caller(&world, world.tool("work")), "Go");
    let run = world.run(json!({ "model": world.provider(vec![say("ok")]).model() }), first.messages());
    assert_in_call_order(&run);

    let mut merged = History::default();
    merged.merge(&first.context.borrow(), &world).unwrap();
    assert_eq!(messages(&share(merged)), first.messages());
}

#[test]
fn a_step_with_the_most_calls_pauses_and_resumes() {
    let world = World::new();
    let agent = caller(&world, guarded(&world, "work"));
    let context = world.run(agent.clone(), "Go").context;
    let decisions: Value = pending_ids(&context).into_iter().map(|id| (id, true)).collect();
    let run = world.begin(agent, json!({ "resume": { "decisions": decisions } }), &context).finish();
    assert_in_call_order(&run);
}

#[test]
fn a_step_with_the_most_calls_can_give_each_to_a_sub_agent() {
    let world = World::new();
    let child = json!({ "model": world.provider_with(|_, _| say("ok").paced(1)).model() });
    let run = world.run(caller(&world, as_tool(&world, "work", child)), "Go");
    assert_eq!(run.results(), ["ok"; SIZE]);
}

#[test]
fn a_long_run_counts_all_of_its_steps() {
    let world = World::new();
    let model = world.repeater(calls(&[("", "look", "{}")])).model();
    let run = world.run(json!({ "model": model, "tools": [world.tool("look")], "maxSteps": SIZE }), "Go");
    assert_eq!([&run.result()["steps"], &run.result()["usage"]["input"]], [SIZE, 10 * SIZE]);
}

#[test]
fn a_long_loop_resumes_in_its_last_round() {
    let world = World::new();
    let (noted, model) = (world.clone(), world.provider_with(|_, _| say("ok")).model());
    let note = function(&world, move |input| {
        noted.note("round".into());
        input.clone()
    });
    let body = json!({ "sequence": [note, { "agent": { "model": model } }] });
    let options = json!({ "until": world.hook(|_| json!(false)), "maxRounds": SIZE });
    let budget = json!({ "tokens": 15 * (SIZE - 1) });
    let workflow = json!({ "workflow": { "loop": body, "options": options }, "input": "Go", "run": { "budget": budget } });
    let stopped = world.run(workflow.clone(), json!([]));
    assert_eq!(stopped.result()["status"], "budget_exceeded");

    let run = world.begin(workflow, json!({ "resume": {} }), &stopped.context).finish();
    assert_eq!((&run.result()["steps"], world.trace().len()), (&json!(2 * SIZE), SIZE));
}
