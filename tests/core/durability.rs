//! Crashes at every write, failed writes, and a second writer.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::Code;
use agentfold::internals::history::SharedHistory;
use serde_json::{Map, Value, json};

use crate::children::{as_tool, delegator, function};
use crate::interruptions::assert_calls_are_answered;
use crate::pausing::{guarded, pending_ids};
use crate::sim::{Fault, Run, Store, World, calls, messages, say, with};

/// The call id of each execution, with whether its tool is idempotent.
type Executions = Rc<RefCell<Vec<(String, bool)>>>;

fn counted(world: &World, executions: &Executions, name: &str, options: Value) -> Value {
    let (clock, executions, is_idempotent) =
        (world.clone(), executions.clone(), options["idempotent"] == true);
    let execute = world.function(move |call| {
        executions.borrow_mut().push((call["callId"].to_string(), is_idempotent));
        let clock = clock.clone();
        async move {
            clock.sleep(if is_idempotent { 7 } else { 3 }).await;
            Ok(json!({ "value": "result ".repeat(100) }))
        }
    });
    with(with(world.tool(name), options), json!({ "execute": execute }))
}

/// An agent with parallel calls, approvals, a sub-agent and a fold.
fn busy_agent(world: &World, executions: &Executions) -> Value {
    let tool = |name, options| counted(world, executions, name, options);
    let pay = tool("pay", json!({ "needsApproval": true }));
    let child = json!({ "model": delegator(world, &["pay", "send"], "{}").model(), "tools": [pay, tool("send", json!({}))] });
    let provider = world.provider_with(|_, request| {
        assert_calls_are_answered(&request.body);
        let step = [("", "send", "{}"), ("", "read", "{}"), ("", "pay", "{}"), ("", "child", "{}")];
        if request.text.contains("Folded") { say("Done") } else { calls(&step) }.paced(1)
    });
    json!({
        "model": provider.model(),
        "tools": [pay, tool("send", json!({})), tool("read", json!({ "idempotent": true })), as_tool(world, "child", child)],
        "fold": { "atTokens": 20, "keepSteps": 0, "summarize": world.hook(|_| json!("Folded")) },
    })
}

fn busy_workflow(world: &World, executions: &Executions) -> Value {
    let agent = || json!({ "agent": busy_agent(world, executions) });
    let twice =
        json!({ "loop": agent(), "options": { "until": world.hook(|_| json!(false)), "maxRounds": 2 } });
    let steps = json!([{ "parallel": { "a": agent(), "b": twice } }, function(world, |outputs| outputs["b"].clone())]);
    json!({ "workflow": { "sequence": steps }, "input": "Go" })
}

/// Starts the conversation, or resumes it and approves all that waits.
fn go_on(world: &World, program: &Value, store: &Store, context: &SharedHistory) -> Run {
    let decisions: Map<_, _> = pending_ids(context).into_iter().map(|id| (id, json!(true))).collect();
    let how = if messages(context).is_empty() {
        json!({ "input": "Go" })
    } else {
        json!({ "resume": { "decisions": decisions } })
    };
    world.begin(program.clone(), with(how, json!({ "store": store.link(world) })), context)
}

/// Runs to the end through one fault, reopening the conversation each time. Gives the number of writes.
fn survive(make: fn(&World, &Executions) -> Value, write: usize, fault: Fault) -> usize {
    println!("{fault:?} at write {write}");
    let (world, store, executions) = (World::new(), Store::default(), Executions::default());
    let program = make(&world, &executions);
    store.plan(write, fault);
    for _ in 0..8 {
        let mut run = go_on(&world, &program, &store, &store.open(&world));
        if run.until(|_| store.has_crashed()) {
            continue;
        }
        assert_eq!(run.context.borrow().to_json(), store.open(&world).borrow().to_json());
        if let Some(error) = run.failure() {
            assert_eq!((error.code, fault), (Code::Store, Fault::Fail), "{error}");
        } else if run.result()["status"] == "completed" {
            assert_eq!(run.result()["text"], "Done");
            let unsafe_calls: Vec<_> =
                executions.take().into_iter().filter(|(_, is_idempotent)| !is_idempotent).collect();
            assert_eq!(
                unsafe_calls.iter().collect::<std::collections::HashSet<_>>().len(),
                unsafe_calls.len()
            );
            assert!(!unsafe_calls.is_empty());
            return store.writes().len();
        }
    }
    panic!("the run never ended");
}

#[test]
fn a_crash_before_or_after_any_write_or_its_failure_runs_no_unsafe_tool_twice() {
    for make in [busy_agent, busy_workflow] {
        let writes = survive(make, usize::MAX, Fault::Fail);
        assert!(writes > 12);
        for write in 0..writes {
            for fault in [Fault::CrashBefore, Fault::CrashAfter, Fault::Fail] {
                survive(make, write, fault);
            }
        }
    }
}

fn crash_in_tool(world: &World, agent: &Value, store: &Store) -> bool {
    let started = world.trace().iter().filter(|line| line.starts_with("start")).count();
    let mut run = go_on(world, agent, store, &store.open(world));
    run.until(|_| world.trace().iter().filter(|line| line.starts_with("start")).count() > started)
}

#[test]
fn after_a_crash_in_a_tool_the_model_is_told_that_its_outcome_is_unknown() {
    let (world, store) = (World::new(), Store::default());
    let agent =
        json!({ "model": delegator(&world, &["pay"], r#"{"ms":9}"#).model(), "tools": [world.tool("pay")] });
    assert!(crash_in_tool(&world, &agent, &store));
    let context = store.open(&world);
    assert!(context.borrow().is_interrupted());
    assert!(go_on(&world, &agent, &store, &context).finish().results()[0].contains("outcome is unknown"));
    assert_eq!(world.trace(), ["start pay", "cancel pay"]);
}

#[test]
fn a_run_that_crashes_at_every_resume_ends_in_one_error() {
    let (world, store) = (World::new(), Store::default());
    let tool = with(world.tool("read"), json!({ "idempotent": true }));
    let agent = json!({ "model": delegator(&world, &["read"], r#"{"ms":9}"#).model(), "tools": [tool] });
    assert!((0..4).all(|_| crash_in_tool(&world, &agent, &store)));
    assert_eq!(go_on(&world, &agent, &store, &store.open(&world)).finish().error().code, Code::LimitExceeded);
    assert!(!store.open(&world).borrow().is_interrupted());
}

#[test]
fn of_two_that_resume_from_one_position_the_second_runs_nothing() {
    let (world, store) = (World::new(), Store::default());
    let agent =
        json!({ "model": delegator(&world, &["pay"], "{}").model(), "tools": [guarded(&world, "pay")] });
    go_on(&world, &agent, &store, &store.open(&world)).finish();
    let mut runs = [0, 1].map(|_| go_on(&world, &agent, &store, &store.open(&world)));
    world.finish_all(&mut runs);
    assert_eq!((&runs[0].result()["status"], runs[1].error().code), (&json!("completed"), Code::ContextBusy));
    assert_eq!(world.trace(), ["start pay", "end pay"]);
}

#[test]
fn an_abort_at_any_moment_leaves_the_store_as_memory_has_it() {
    for moment in 0..25 {
        let (world, store) = (World::new(), Store::default());
        let mut run = go_on(&world, &busy_agent(&world, &Executions::default()), &store, &store.open(&world));
        run.until(|_| world.now() >= moment);
        run.abort();
        let reopened = (run.finish(), store.open(&world));
        assert_eq!(reopened.0.context.borrow().to_json(), reopened.1.borrow().to_json());
        assert!(!reopened.1.borrow().is_interrupted());
    }
}

#[test]
fn a_steps_writes_do_not_grow_with_the_history() {
    let (world, store) = (World::new(), Store::default());
    let model = world.provider_with(|_, _| calls(&[("", "look", "{}")])).model();
    go_on(
        &world,
        &json!({ "model": model, "tools": [world.tool("look")], "maxSteps": 100 }),
        &store,
        &store.open(&world),
    )
    .finish();
    assert_eq!(store.writes().len(), 1 + 2 * 100 + 1);
    assert!(store.writes().iter().all(|&bytes| bytes < 800));
}

#[test]
fn a_damaged_or_newer_record_is_named() {
    for (record, cause) in
        [(r#"{"version":2}"#, "[0].version is 2, which only a newer"), (r#"{"vers"#, "[0] cannot be read")]
    {
        let error = World::new().context().borrow_mut().load_record(record).unwrap_err();
        assert!(error.code() == Code::Store && error.message().contains(cause), "{error}");
    }
}
