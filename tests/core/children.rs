//! Sub-agents and workflows.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::Code;
use serde_json::{Value, json};

use crate::folding::unfold;
use crate::sim::{Provider, Response, Run, World, calls, say, with};
use crate::tree::nodes;

pub fn as_tool(world: &World, name: &str, agent: Value) -> Value {
    with(world.tool(name), json!({ "$child": world.hook(move |_| json!({ "agent": agent })) }))
}

/// Calls each of `tools` once, and then repeats the last result.
pub fn delegator(world: &World, tools: &'static [&str], args: &'static str) -> Provider {
    world.provider_with(move |_, request| {
        let last = request.body["messages"].as_array().unwrap().last().unwrap();
        let ids: Vec<_> = (0..tools.len()).map(|index| format!("call{}", "_".repeat(index))).collect();
        let step: Vec<_> = tools.iter().zip(&ids).map(|(name, id)| (id.as_str(), *name, args)).collect();
        if last["role"] == "tool" { say(last["content"].as_str().unwrap()) } else { calls(&step) }.paced(1)
    })
}

fn parent_of(world: &World, child: Value, config: Value) -> Value {
    let model = delegator(world, &["child"], r#"{"input":"Look"}"#).model_with(config);
    json!({ "model": model, "tools": [as_tool(world, "child", child)] })
}

fn worker(world: &World, args: &'static str, tool: Value, config: Value) -> Value {
    json!({ "model": delegator(world, &["look"], args).model_with(config), "tools": [with(world.tool("look"), tool)] })
}

#[test]
fn a_parent_sees_only_the_answer_while_events_usage_and_the_whole_run_come_up() {
    let world = World::new();
    let inner = parent_of(&world, worker(&world, "{}", json!({}), json!({})), json!({}));
    let run = world.run(parent_of(&world, inner, json!({})), "Go");
    assert_eq!(
        (run.messages().len(), &run.result()["text"], &run.result()["usage"]["input"]),
        (4, &json!("look"), &json!(60))
    );
    assert!(run.events_of("child").iter().any(|event| event["event"]["event"]["type"] == "tool_result"));
    let whole = unfold(&run.context, &json!("call"));
    assert_eq!(
        whole.iter().map(|message| &message["role"]).collect::<Vec<_>>(),
        ["user", "assistant", "tool", "assistant"]
    );
    let all = nodes(&run.context);
    assert_eq!((all.len(), &all[2]["parentId"], &all[8]["parentId"]), (9, &all[1]["id"], &all[1]["id"]));
}

#[test]
fn labels_flow_up_from_a_child_and_down_to_it() {
    let (world, cleared) = (World::new(), json!({ "allowScopes": ["pii"] }));
    let labelled = worker(&world, "{}", json!({ "scope": "pii" }), cleared.clone());
    assert_eq!(world.run(parent_of(&world, labelled, json!({})), "Go").error().code, Code::ScopeViolation);

    let uncleared = world.provider(vec![]);
    let parent = parent_of(&world, json!({ "model": uncleared.model() }), cleared);
    assert!(
        world.run(with(parent, json!({ "scope": "pii" })), "Go").results()[0].contains("scope_violation")
    );
}

#[test]
fn an_abort_and_the_budget_reach_any_depth() {
    let world = World::new();
    let agent = parent_of(
        &world,
        parent_of(&world, worker(&world, r#"{"ms":999}"#, json!({}), json!({})), json!({})),
        json!({}),
    );
    let mut run = world.start(agent.clone(), "Go", &world.context());
    run.until(|_| !world.trace().is_empty());
    run.abort();
    assert!(run.finish().results()[0].contains("outcome is unknown"));
    assert_eq!(world.trace(), ["start look", "cancel look"]);

    let result = world.run(with(agent, json!({ "budget": { "tokens": 30 } })), "Go").result();
    assert_eq!([&result["status"], &result["usage"]["input"]], [&json!("budget_exceeded"), &json!(20)]);
}

#[test]
fn a_child_that_waits_for_a_slot_or_a_retry_sends_nothing_once_its_sibling_has_spent_the_budget() {
    let in_queue = (json!({ "limits": { "concurrency": 1 } }), vec![say("ok").paced(5)]);
    let in_retry = (json!({}), vec![say("ok").paced(5), Response::error(500, "no")]);
    for (config, responses) in [in_queue, in_retry] {
        let (world, allowed) = (World::new(), responses.len());
        let provider = world.provider(responses);
        let child = as_tool(&world, "child", json!({ "model": provider.model_with(config) }));
        let model = delegator(&world, &["child", "child"], "{}").model();
        let run = world.run(json!({ "model": model, "tools": [child], "budget": { "tokens": 30 } }), "Go");
        assert_eq!(
            (&run.result()["status"], provider.requests().len()),
            (&json!("budget_exceeded"), allowed)
        );
    }
}

#[test]
fn a_parent_and_two_children_share_one_slot() {
    let world = World::new();
    let provider = world.provider_with(|index, _| {
        if index == 0 { calls(&[("a", "child", "{}"), ("b", "child", "{}")]) } else { say("ok") }.paced(5)
    });
    let model = provider.model_with(json!({ "limits": { "concurrency": 1 } }));
    let run = world
        .run(json!({ "model": model, "tools": [as_tool(&world, "child", json!({ "model": model }))] }), "Go");
    assert_eq!((run.results(), provider.most_connections()), (vec!["ok".to_owned(); 2], 1));
}

#[test]
fn an_agent_that_calls_itself_without_end_meets_the_nesting_limit() {
    let world = World::new();
    let agent = Rc::new(RefCell::new(Value::Null));
    let own = agent.clone();
    let tool = with(
        as_tool(&world, "child", json!({})),
        json!({ "$child": world.hook(move |_| json!({ "agent": *own.borrow() })) }),
    );
    agent.replace(json!({ "model": delegator(&world, &["child"], "{}").model(), "tools": [tool] }));
    let options = agent.borrow().clone();
    assert_eq!(world.run(options, "Go").result()["text"], "agents cannot nest over 16 levels deep");
}

pub fn function(world: &World, body: impl Fn(&Value) -> Value + 'static) -> Value {
    json!({ "function": world.hook(move |call| body(&call["input"])) })
}

fn flow(world: &World, workflow: Value, input: Value) -> Run {
    world.run(json!({ "workflow": workflow, "input": input }), json!([]))
}

#[test]
fn data_flows_through_all_four_arrangements() {
    let world = World::new();
    let double = function(&world, |n| json!(n.as_u64().unwrap() * 2));
    let until = world.hook(|n| json!(n.as_u64().unwrap() > 20));
    let chooser = json!({ "agent": { "model": world.provider(vec![say(" twice\n")]).model() } });
    let workflow = json!({ "sequence": [double, { "parallel": {
        "looped": { "loop": double, "options": { "until": until, "maxRounds": 9 } },
        "capped": { "loop": double, "options": { "until": until, "maxRounds": 1 } },
        "chosen": { "branch": { "same": function(&world, Value::clone), "twice": double }, "choose": chooser },
    } }] });
    let run = flow(&world, workflow, json!(2));
    assert_eq!(run.result()["output"]["value"], json!({ "looped": 32, "capped": 8, "chosen": 8 }));
    assert_eq!((run.messages().len(), &run.result()["usage"]["input"]), (2, &json!(10)));
}

#[test]
fn a_failing_step_aborts_its_siblings_and_is_named() {
    let world = World::new();
    let slow = world.provider(vec![say("late").paced(999)]);
    let steps = json!({ "slow": { "agent": { "model": slow.model() } }, "broken": { "function": world.thrower("no") } });
    let error = flow(&world, json!({ "parallel": steps }), json!("Go")).error();
    assert_eq!(
        (error.to_string(), slow.open_connections(), world.now()),
        (r#"step "broken": it threw: no"#.into(), 0, 0)
    );
}

#[test]
fn labels_pass_through_a_function_and_through_a_choice() {
    let world = World::new();
    let labelled = || json!({ "agent": worker(&world, "{}", json!({ "scope": "pii" }), json!({ "allowScopes": ["pii"] })) });
    let uncleared = json!({ "agent": { "model": world.provider(vec![]).model() } });
    for workflow in [
        json!({ "sequence": [{ "parallel": { "a": labelled() } }, function(&world, Value::clone), uncleared] }),
        json!({ "branch": { "look": uncleared }, "choose": labelled() }),
    ] {
        assert_eq!(flow(&world, workflow, json!("Go")).error().code, Code::ScopeViolation);
    }
}
