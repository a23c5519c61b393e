//! The web host in a real browser, with a real `fetch` to the loopback server that `npm test -- wasm` starts.

#![cfg(target_arch = "wasm32")]

#[path = "../examples/web/lib.rs"]
mod example;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use agentfold::{Agent, AgentBuilder, Code, Context, Event, ModelConfig, Status, WebHost};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

fn url(path: &str) -> String {
    let Some(origin) = option_env!("AGENTFOLD_TEST_PROVIDER") else {
        panic!("run this with `npm test -- wasm`")
    };
    format!("{origin}{path}")
}

fn agent_at(path: &str) -> AgentBuilder {
    Agent::builder(ModelConfig::openai_compat("demo").base_url(url(path)).api_key("sk-synthetic"))
}

#[wasm_bindgen_test]
async fn the_example_runs_its_rust_tool_and_streams_the_answer() {
    let pieces = Rc::new(RefCell::new(Vec::new()));
    let noted = pieces.clone();
    let show = Closure::<dyn Fn(String)>::new(move |text| noted.borrow_mut().push(text));
    let answer =
        example::ask(url("/v1"), "What should I wear?".into(), show.into_js_value().unchecked_into());

    assert_eq!(answer.await.unwrap(), "It is 4 °C in Oslo, so wear a coat.");
    assert_eq!(pieces.borrow()[..3], ["It ", "is ", "4 "]);
}

#[wasm_bindgen_test]
async fn a_refusal_has_its_status_and_the_servers_words() {
    let agent = agent_at("/missing").build().unwrap();
    let error = agent.run(&WebHost, &Context::new(), "Hello").result().await.unwrap_err();
    assert_eq!((error.code(), error.status()), (Code::BadRequest, Some(404)));
    assert!(error.message().contains("no such route"), "{error}");
}

#[wasm_bindgen_test]
async fn a_time_out_goes_by_the_browsers_timers() {
    let agent = agent_at("/v1").run_timeout(Duration::from_millis(1)).build().unwrap();
    let error = agent.run(&WebHost, &Context::new(), "Hello").result().await.unwrap_err();
    assert_eq!(error.code(), Code::Timeout);
}

#[wasm_bindgen_test]
async fn an_abort_within_a_reply_leaves_only_the_question() {
    let (agent, context) = (agent_at("/v1").build().unwrap(), Context::new());
    let mut run = agent.run(&WebHost, &context, "Hello");
    while !matches!(run.next().await.unwrap(), Event::ToolArgsDelta { .. }) {}
    run.handle().abort();
    assert_eq!(run.result().await.unwrap().status, Status::Aborted);
    assert_eq!(context.messages().len(), 1);
}
