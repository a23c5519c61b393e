//! Replies that a transport can pick up again. The replies are synthetic.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::Code;
use serde_json::{Value, json};

use crate::children::as_tool;
use crate::sim::{Ending, Fault, Provider, Response, Run, Store, World, calls, messages, say, with};

/// The start of the run, that of its call, and that of the child.
const WRITES_BEFORE_CHILD_ID: usize = 3;

fn reply(id: &str, text: &str) -> Response {
    let output = json!([{ "type": "message", "content": [{ "type": "output_text", "text": text }] }]);
    let whole = json!({ "id": id, "output": output, "usage": { "input_tokens": 10, "output_tokens": 5 } });
    let created = json!({ "type": "response.created", "response": { "id": id } });
    Response::events([created, json!({ "type": "response.completed", "response": whole })]).paced(10)
}

/// Starts the response `resp_N` for its Nth request, unless that names one to pick up.
fn background_provider(world: &World) -> Provider {
    world.provider_with(|index, request| {
        reply(&request.resume_id.clone().unwrap_or(format!("resp_{index}")), "Done")
    })
}

fn polled(provider: &Provider) -> Value {
    let transport = json!({ "send": provider.model()["fetch"], "canResume": true });
    provider.model_with(json!({ "protocol": "openai-responses", "transport": transport }))
}

fn resume_ids(provider: &Provider) -> Vec<String> {
    provider.requests().into_iter().map(|request| request.resume_id.unwrap_or("new".into())).collect()
}

/// Runs until the write with this number is stored, and then resumes as a new process would.
fn crash_and_resume(world: &World, agent: &Value, write: usize) -> Run {
    let store = Store::default();
    store.plan(write, Fault::CrashAfter);
    let how = json!({ "input": "Go", "store": store.link(world) });
    assert!(world.begin(agent.clone(), how, &store.open(world)).until(|_| store.has_crashed()));
    world
        .begin(agent.clone(), json!({ "resume": {}, "store": store.link(world) }), &store.open(world))
        .finish()
}

#[test]
fn a_resumed_run_picks_up_the_reply_whose_id_was_stored() {
    let world = World::new();
    let provider = background_provider(&world);
    let run = crash_and_resume(&world, &json!({ "model": polled(&provider) }), 1);
    assert_eq!(resume_ids(&provider), ["new", "resp_0"]);
    assert_eq!(run.events_of("warning").len(), 0);
    assert_eq!((&run.result()["text"], &run.result()["usage"]["input"]), (&json!("Done"), &json!(10)));

    world.start(json!({ "model": polled(&provider) }), "More", &run.context).finish();
    assert_eq!(resume_ids(&provider)[2], "new");
}

#[test]
fn so_does_a_sub_agent() {
    let world = World::new();
    let provider = background_provider(&world);
    let parent = world.provider(vec![calls(&[("c", "child", r#"{"input":"Look"}"#)]), say("Done")]);
    let child = as_tool(&world, "child", json!({ "model": polled(&provider) }));
    let run = crash_and_resume(
        &world,
        &json!({ "model": parent.model(), "tools": [child] }),
        WRITES_BEFORE_CHILD_ID,
    );
    assert_eq!(run.result()["status"], "completed");
    assert_eq!(resume_ids(&provider), ["new", "resp_0"]);
}

#[test]
fn it_starts_at_the_fallback_that_had_begun_the_reply() {
    let world = World::new();
    let (down, provider) = (world.provider(vec![Response::error(401, "No")]), background_provider(&world));
    let run = crash_and_resume(
        &world,
        &json!({ "model": [down.model_with(json!({ "id": "down" })), polled(&provider)] }),
        1,
    );
    assert_eq!(run.events_of("step_start")[0]["model"], "sim");
    assert_eq!(run.result()["text"], "Done");
    assert_eq!((down.requests().len(), resume_ids(&provider)), (1, vec!["new".into(), "resp_0".into()]));
}

#[test]
fn the_reply_keeps_the_labels_of_the_request_that_began_it() {
    let world = World::new();
    let provider = background_provider(&world);
    let extra = RefCell::new(vec![json!({ "role": "user", "content": "Private", "scopes": ["pii"] })]);
    let hooks = json!({ "beforeStep": world.hook(move |_| json!({ "extraMessages": extra.take() })) });
    let model = with(polled(&provider), json!({ "allowScopes": ["pii"] }));
    let run = crash_and_resume(&world, &json!({ "model": model, "hooks": hooks }), 1);
    assert_eq!(resume_ids(&provider), ["new", "resp_0"]);
    assert_eq!(run.messages()[1]["scopes"], json!(["pii"]));
}

#[test]
fn and_those_of_a_tool_that_only_that_request_offered() {
    let (world, store) = (World::new(), Store::default());
    let searched = json!({ "id": "resp_0", "output": [{ "type": "web_search_call", "id": "a" }] });
    let provider = world.provider(vec![reply("resp_0", ""), Response::json(200, searched)]);
    let tools = json!([{ "definition": { "type": "web_search" }, "scope": "web", "allowScopes": [] }]);
    let model = with(polled(&provider), json!({ "providerTools": tools, "allowScopes": ["pii"] }));
    store.plan(1, Fault::CrashAfter);
    let how = json!({ "input": "Go", "store": store.link(&world) });
    world.begin(json!({ "model": model }), how, &store.open(&world)).until(|_| store.has_crashed());
    let run =
        world.begin(json!({ "model": model, "scope": "pii" }), json!({ "resume": {} }), &store.open(&world));
    assert_eq!(run.finish().messages()[1]["scopes"], json!(["pii", "web"]));
}

#[test]
fn a_reply_that_is_read_twice_reports_its_usage_under_one_id() {
    let (world, store) = (World::new(), Store::default());
    let provider = background_provider(&world);
    let ids = Rc::<RefCell<Vec<Value>>>::default();
    let seen = ids.clone();
    let on_usage = world.hook(move |report| {
        seen.borrow_mut().push(report["id"].clone());
        Value::Null
    });
    let agent = json!({ "model": polled(&provider), "hooks": { "onUsage": on_usage } });
    store.plan(2, Fault::CrashBefore);
    let how = json!({ "input": "Go", "store": store.link(&world) });
    world.begin(agent.clone(), how, &store.open(&world)).until(|_| store.has_crashed());
    let context = store.open(&world);
    world.begin(agent.clone(), json!({ "resume": {}, "store": store.link(&world) }), &context).finish();
    world.run(agent, "Go");

    let [first, again, other] = ids.take().try_into().unwrap();
    assert!(first.is_string() && first == again && first != other);
    assert_eq!(messages(&context).len(), 2);
}

#[test]
fn a_retry_picks_the_reply_up_unless_the_reply_itself_failed() {
    let begun = |ending| reply("resp_0", "").cut(1, ending);
    let mut failed = begun(Ending::Close);
    let failure = json!({ "type": "response.failed", "response": { "error": { "code": 500 } } });
    failed.chunks.extend(Response::events([failure]).chunks);
    for (responses, expected) in [
        (vec![begun(Ending::Break), Response::error(503, "Busy")], &["new", "resp_0", "resp_0"][..]),
        (vec![begun(Ending::Hang)], &["new", "resp_0"]),
        (vec![begun(Ending::Close)], &["new", "resp_0"]),
        (vec![failed], &["new", "new"]),
    ] {
        let world = World::new();
        let provider = world.provider([responses, vec![reply("resp_0", "Done")]].concat());
        assert_eq!(world.run(json!({ "model": polled(&provider) }), "Go").result()["text"], "Done");
        assert_eq!(resume_ids(&provider), expected);
    }
}

#[test]
fn a_repair_and_a_run_after_an_abort_ask_anew() {
    let world = World::new();
    let provider =
        world.provider(vec![reply("a", "Wrong"), reply("b", "").cut(1, Ending::Hang), reply("c", "{}")]);
    let agent = json!({ "model": polled(&provider), "output": { "json": r#"{"type":"object"}"# } });
    let mut run = world.start(agent.clone(), "Go", &world.context());
    run.until(|_| world.now() >= 50);
    run.abort();
    world.begin(agent, json!({ "resume": {} }), &run.finish().context).finish().result();
    assert_eq!(resume_ids(&provider), ["new", "new", "new"]);
}

#[test]
fn a_summary_is_never_taken_for_the_steps_reply() {
    let world = World::new();
    let provider = background_provider(&world);
    let (store, model) = (Store::default(), polled(&provider));
    let start = |agent: Value, how: Value| {
        world.begin(agent, with(how, json!({ "store": store.link(&world) })), &store.open(&world))
    };
    start(json!({ "model": model }), json!({ "input": "Go ".repeat(50) })).finish();
    store.plan(store.writes().len() + 1, Fault::CrashAfter);
    let folding = json!({ "model": model, "fold": { "atTokens": 10, "keepSteps": 0 } });
    start(folding, json!({ "input": "More" })).until(|_| store.has_crashed());
    assert!(provider.requests()[1].text.contains("Summarise"));

    let resumed = start(json!({ "model": model }), json!({ "resume": {} })).finish();
    assert!(resumed.events_of("warning")[0]["message"].as_str().unwrap().contains("not picked up"));
    assert_eq!(resume_ids(&provider), ["new", "new", "new"]);
}

#[test]
fn a_transport_needs_the_responses_protocol() {
    let world = World::new();
    let model = with(polled(&background_provider(&world)), json!({ "protocol": "anthropic" }));
    let error = world.run(json!({ "model": model }), "Go").error();
    assert_eq!(error.code, Code::InvalidConfig);
    assert!(error.message.ends_with("transport needs the protocol openai-responses"), "{error}");
}
