//! Forks, merges, nodes and the JSON form.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::Code;
use agentfold::internals::history::{History, SharedHistory};
use agentfold::internals::json::Writer;
use serde_json::{Value, json};

use crate::context::{add, answer, asking, user};
use crate::hand_off::{refusal, signed_step, step};
use crate::interruptions::assert_calls_are_answered;
use crate::sim::{World, calls, messages, say};

pub fn share(context: History) -> SharedHistory {
    Rc::new(RefCell::new(context))
}

pub fn nodes(context: &SharedHistory) -> Vec<Value> {
    let mut out = Writer::default();
    context.borrow().write_nodes(&mut out);
    serde_json::from_str(&out.finish()).unwrap()
}

fn merge(world: &World, into: &SharedHistory, from: &SharedHistory) {
    let other = from.borrow().fork();
    into.borrow_mut().merge(&other, world).unwrap();
}

fn look_once(world: &World, context: &SharedHistory, input: &str, scope: Value) {
    let provider =
        world.provider(vec![calls(&[("same", "look", &json!({ "say": input }).to_string())]), say("ok")]);
    let model = provider.model_with(json!({ "allowScopes": ["pii"] }));
    world
        .start(json!({ "model": model, "tools": [world.tool("look")], "scope": scope }), input, context)
        .finish();
    assert_calls_are_answered(&provider.body(1));
}

#[test]
fn a_merge_keeps_calls_with_their_results_and_labels_and_adds_nothing_twice() {
    let (world, ours) = (World::new(), World::new().context());
    add(&world, &ours, json!([user("start")])).unwrap();
    let theirs = share(ours.borrow().fork());
    look_once(&world, &ours, "left", json!(null));
    look_once(&world, &theirs, "right", json!("pii"));

    merge(&world, &ours, &theirs);
    let merged = messages(&ours);
    assert_eq!(
        (merged.len(), &merged[7]["content"], &merged[7]["scopes"]),
        (9, &json!("right"), &json!(["pii"]))
    );
    assert!(merged[6]["toolCalls"][0]["id"] == merged[7]["toolCallId"] && merged[7]["toolCallId"] != "same");
    assert_eq!(ours.borrow().spending(&Default::default(), 0).reported.input, 40);

    let reloaded = share(History::from_json(&ours.borrow().to_json()).unwrap());
    merge(&world, &reloaded, &theirs);
    merge(&world, &reloaded, &reloaded);
    assert_eq!(messages(&reloaded), merged);
    merge(&world, &theirs, &ours);
    assert_eq!(messages(&theirs).len(), 9);
}

#[test]
fn a_merge_within_a_step_gives_each_call_one_result() {
    let (world, ours) = (World::new(), World::new().context());
    add(&world, &ours, json!([asking(&["a", "b"])])).unwrap();
    let theirs = share(ours.borrow().fork());
    add(&world, &ours, json!([answer("a", "ours")])).unwrap();
    add(&world, &theirs, json!([answer("a", "theirs"), answer("b", "b"), user("next"), asking(&["c"])]))
        .unwrap();
    merge(&world, &ours, &theirs);
    assert_eq!(messages(&ours)[1..], [answer("a", "ours"), answer("b", "b"), user("next")]);

    add(&world, &theirs, json!([answer("c", "c")])).unwrap();
    merge(&world, &ours, &theirs);
    assert_eq!(messages(&ours)[4..], [asking(&["c"]), answer("c", "c")]);
}

#[test]
fn nodes_show_every_branch_and_restoring_to_a_step_brings_its_results() {
    let (world, context) = (World::new(), World::new().context());
    look_once(&world, &context, "one", json!(null));
    let step_id = nodes(&context)[1]["id"].clone();
    context.borrow_mut().restore(step_id.as_str().unwrap()).unwrap();
    assert_eq!(messages(&context).len(), 3);
    add(&world, &context, json!([user("other way")])).unwrap();

    let all = nodes(&context);
    assert_eq!(
        all.iter().map(|node| &node["kind"]).collect::<Vec<_>>(),
        ["message", "step", "step", "message"]
    );
    assert_eq!([&all[2]["parentId"], &all[3]["parentId"]], [&step_id, &step_id]);
    assert_eq!(json!(context.borrow().tips()), json!([all[2]["id"], all[3]["id"]]));
    assert_eq!((all[1]["messages"].as_array().unwrap().len(), &all[1]["usage"]["input"]), (2, &json!(10)));
}

#[test]
fn a_context_from_json_sends_the_same_bytes_even_with_its_keys_reordered() {
    for protocol in ["openai-compat", "openai-responses", "anthropic", "gemini"] {
        let (world, context) = (World::new(), World::new().context());
        step(&world, &context, json!({ "protocol": protocol }), json!({}), signed_step(protocol, "SIGNED"));
        add(&world, &context, json!([{ "role": "assistant", "toolCalls": [{ "name": "look", "args": "{\"z\": 1.0,  \"1\":2}" }] }])).unwrap();
        add(&world, &context, json!([user("More")])).unwrap();
        let mut saved: Value = serde_json::from_str(&context.borrow().to_json()).unwrap();
        saved.sort_all_objects();

        let provider = world.provider(vec![refusal(), refusal()]);
        let agent = json!({ "model": provider.model_with(json!({ "protocol": protocol })), "tools": [world.tool("look")] });
        for context in [context, share(History::from_json(&saved.to_string()).unwrap())] {
            world.start(agent.clone(), json!([]), &context).finish();
        }
        assert_eq!(provider.requests()[0].text, provider.requests()[1].text);
        assert!(provider.requests()[1].text.contains("SIGNED"));
    }
}

#[test]
fn damaged_json_is_refused_with_its_cause() {
    let (world, context) = (World::new(), World::new().context());
    add(&world, &context, json!([asking(&["a"]), answer("a", "x")])).unwrap();
    for (pointer, value, cause) in [
        ("/version", json!(2), "context.version is 2, which only a newer"),
        ("/head", json!("7-1"), "context.head names no record"),
        ("/records/1/parent", json!("root"), "context.records[1] is a result for no open call"),
        ("/records/1/message", user("hi"), "context.records[1] follows a call that has no result"),
        ("/records/0/id", json!("1-1"), "context.records[0].id does not match"),
        ("/records/0/kind", json!("other"), "context.records[0].kind must be one of"),
    ] {
        let mut saved: Value = serde_json::from_str(&context.borrow().to_json()).unwrap();
        *saved.pointer_mut(pointer).unwrap() = value;
        let error = History::from_json(&saved.to_string()).err().unwrap();
        assert!(error.code() == Code::InvalidInput && error.message().starts_with(cause), "{error}");
    }
}

#[test]
fn a_long_history_and_a_long_line_of_forks_need_no_deep_stack() {
    let work = || {
        let (world, mut context) = (World::new(), World::new().context());
        for _ in 0..20_000 {
            add(&world, &context, json!([user("hi")])).unwrap();
            let fork = context.borrow().fork();
            context = share(fork);
        }
        let copy = share(History::from_json(&context.borrow().to_json()).unwrap());
        (messages(&context).len(), nodes(&copy).len())
    };
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap(), (20_000, 20_000));
}
