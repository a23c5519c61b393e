//! Approvals, and results that the caller supplies.

use agentfold::Code;
use agentfold::internals::history::{History, SharedHistory};
use serde_json::{Value, json};

use crate::children::{as_tool, delegator, function};
use crate::interruptions::assert_calls_are_answered;
use crate::sim::{Run, World, say, with};
use crate::tree::share;

pub fn guarded(world: &World, name: &str) -> Value {
    with(world.tool(name), json!({ "needsApproval": true }))
}

pub fn pending_ids(context: &SharedHistory) -> Vec<String> {
    context.borrow().pending().into_iter().map(|(_, pending)| pending.id).collect()
}

fn payer(world: &World, called: &'static [&str]) -> Value {
    json!({ "model": delegator(world, called, "{}").model(), "tools": [guarded(world, "pay"), world.tool("look")] })
}

fn decide(world: &World, agent: &Value, context: &SharedHistory, decisions: Value) -> Run {
    world.begin(agent.clone(), json!({ "resume": { "decisions": decisions } }), context).finish()
}

#[test]
fn a_decision_works_once_even_after_a_restore() {
    let world = World::new();
    let agent = payer(&world, &["pay"]);
    let paused = world.run(agent.clone(), "Go");
    let (context, id) = (&paused.context, pending_ids(&paused.context).remove(0));
    assert_eq!([&paused.result()["status"], &paused.events_of("approval_request")[0]["id"]], ["paused", &id]);
    let at_pause = context.borrow().head_id();

    assert_eq!(decide(&world, &agent, context, json!({ &id: true })).result()["steps"], 2);
    context.borrow_mut().restore(&at_pause).unwrap();
    let before = context.borrow().to_json();
    assert_eq!(decide(&world, &agent, context, json!({ &id: true })).error().code, Code::InvalidInput);
    assert_eq!((context.borrow().to_json(), world.trace().len()), (before, 2));
    assert!(matches!(&pending_ids(context)[..], [fresh] if *fresh != id));
}

#[test]
fn deciding_some_leaves_the_rest_and_a_denial_is_one_result_with_its_reason() {
    let world = World::new();
    let agent = payer(&world, &["pay", "pay", "look"]);
    let context =
        share(History::from_json(&world.run(agent.clone(), "Go").context.borrow().to_json()).unwrap());
    let ids = pending_ids(&context);
    let run =
        decide(&world, &agent, &context, json!({ &ids[0]: { "approved": false, "reason": "Too much." } }));
    assert_eq!((&run.result()["status"], pending_ids(&context)), (&json!("paused"), vec![ids[1].clone()]));
    let run = decide(&world, &agent, &context, json!({ &ids[1]: true }));
    assert_eq!(run.results(), ["This call was denied. Too much.", "pay", "look"]);
    assert_eq!(world.trace(), ["start look", "end look", "start pay", "end pay"]);
}

#[test]
fn under_serial_scheduling_the_calls_after_a_pending_one_wait() {
    let world = World::new();
    world.run(with(payer(&world, &["pay", "look"]), json!({ "scheduling": "serial" })), "Go");
    assert!(world.trace().is_empty());
}

#[test]
fn what_was_approved_runs_unchanged_whatever_the_hook_says_later() {
    let world = World::new();
    let hooked = |say: &'static str| {
        let hook = world.hook(move |_| json!({ "args": { "say": say } }));
        with(payer(&world, &["pay"]), json!({ "hooks": { "beforeTool": hook } }))
    };
    let paused = world.run(hooked("approved"), "Go");
    assert_eq!(paused.result()["pending"][0]["args"]["say"], "approved");
    let id = pending_ids(&paused.context).remove(0);
    assert_eq!(
        decide(&world, &hooked("other"), &paused.context, json!({ id: true })).results(),
        ["approved"]
    );
}

#[test]
fn a_supplied_result_is_checked_and_labelled_as_any_other() {
    for (value, expected) in [(json!("Oslo"), "Oslo"), (json!(7), "does not fit its output schema")] {
        let world = World::new();
        let options =
            json!({ "execute": null, "scope": "pii", "output": { "json": r#"{"type":"string"}"# } });
        let model = delegator(&world, &["ask"], "{}").model_with(json!({ "allowScopes": ["pii"] }));
        let agent = json!({ "model": model, "tools": [with(world.tool("ask"), options)] });
        let context = world.run(agent.clone(), "Go").context;
        let id = pending_ids(&context).remove(0);
        assert_eq!(decide(&world, &agent, &context, json!({ &id: true })).error().code, Code::InvalidInput);
        let run = world
            .begin(agent, json!({ "resume": { "results": { id: { "value": value } } } }), &context)
            .finish();
        assert!(run.results()[0].contains(expected) && run.messages()[2]["scopes"] == json!(["pii"]));
    }
}

#[test]
fn a_pause_deep_in_two_children_of_one_name_resumes_in_the_right_one() {
    let world = World::new();
    let parent = |child| json!({ "model": delegator(&world, &["child", "child"], "{}").model(), "tools": [as_tool(&world, "child", child)] });
    let noted = world.clone();
    let first = function(&world, move |input| {
        noted.note("first".into());
        input.clone()
    });
    let workflow =
        |child| json!({ "workflow": { "sequence": [first, { "agent": parent(child) }] }, "input": "Go" });
    let whole = workflow(payer(&world, &["pay"]));
    let context = world.run(whole.clone(), json!([])).context;
    let ids = pending_ids(&context);

    let without_tool = workflow(with(payer(&world, &["pay"]), json!({ "tools": [] })));
    assert_eq!(
        decide(&world, &without_tool, &context, json!({ &ids[0]: true })).error().code,
        Code::InvalidConfig
    );
    decide(&world, &whole, &context, json!({ &ids[1]: true }));
    assert_eq!(pending_ids(&context), ids[..1]);
    assert_eq!(decide(&world, &whole, &context, json!({ &ids[0]: false })).result()["text"], "pay");
    assert_eq!(world.trace(), ["first", "start pay", "end pay"]);
}

#[test]
fn new_input_closes_what_was_pending() {
    let world = World::new();
    let context = world.run(payer(&world, &["pay"]), "Go").context;
    let provider = world.provider(vec![say("ok")]);
    let run = world.start(json!({ "model": provider.model() }), "Never mind", &context).finish();
    assert_calls_are_answered(&provider.body(0));
    assert_eq!((run.results(), pending_ids(&context)), (vec!["This call was not run.".into()], vec![]));
}

#[test]
fn a_resumed_run_keeps_its_limits_and_what_steered_it_and_a_final_answer_sends_nothing() {
    let world = World::new();
    let agent = payer(&world, &["pay"]);
    let mut run = world.start(with(agent.clone(), json!({ "maxSteps": 1 })), "Go", &world.context());
    run.poll();
    run.steer("Hurry");
    let context = run.finish().context;
    let run = decide(&world, &agent, &context, json!({ pending_ids(&context).remove(0): true }));
    assert_eq!([&run.result()["status"], &run.messages()[3]["content"]], ["max_steps", "Hurry"]);

    let provider = world.provider(vec![say("Done")]);
    for _ in 0..2 {
        assert_eq!(
            decide(&world, &json!({ "model": provider.model() }), &context, json!({})).result()["text"],
            "Done"
        );
    }
}
