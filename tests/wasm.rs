//! What only the binding does, in a real browser. The TypeScript face is tested in tests/package.

#![cfg(target_arch = "wasm32")]

use agentfold::Code;
use agentfold::internals::js::wasm::{CoreContext, CoreRun, define_tool, list_models};
use js_sys::JSON;
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

#[wasm_bindgen(inline_js = r#"
export class ScriptedDriver {
  #notes = [];

  call(task, table, index, input) {
    this.#notes.push(`call ${task} ${index} ${input}`);
  }

  fetch(task, head, body) {
    const { method, url } = JSON.parse(head);
    this.#notes.push(`fetch ${task} ${method} ${url} ${new TextDecoder().decode(body)}`);
  }

  release(task) {
    this.#notes.push(`release ${task}`);
  }

  wakeAt(time) {
    this.#notes.push(`wakeAt ${time}`);
  }

  notes() {
    return this.#notes.join("\n");
  }
}
"#)]
extern "C" {
    /// Notes all that the core asks for.
    #[derive(Clone)]
    type ScriptedDriver;

    #[wasm_bindgen(constructor)]
    fn new() -> ScriptedDriver;

    #[wasm_bindgen(method)]
    fn notes(this: &ScriptedDriver) -> String;
}

const HTTP_MODEL: &str =
    r#""model": { "protocol": "openai-compat", "model": "mock", "baseURL": "https://models.example/v1" }"#;
const ADAPTER: &str =
    r#""model": { "id": "mock", "$identity": 1, "$adapter": { "chat": { "$function": 0 } } }"#;
const FIRST_TASK: u32 = 0;

struct DrivenRun {
    context: CoreContext,
    run: CoreRun,
    driver: ScriptedDriver,
}

impl DrivenRun {
    fn start(options: &str) -> Self {
        let context = CoreContext::new();
        let options = format!(r#"{{ "agent": {{ {options} }}, "run": {{}} }}"#);
        let table = JsValue::NULL.unchecked_into();
        let run = CoreRun::start(&context, table, &options, r#"{"input":"Hello"}"#).unwrap();
        Self { context, run, driver: ScriptedDriver::new() }
    }

    fn poll(&mut self, now: f64) -> String {
        self.run.poll(self.driver.clone().unchecked_into(), now)
    }

    fn feed(&mut self, chunk: &[u8]) -> String {
        self.run.receive_chunk(FIRST_TASK, chunk, 0.0);
        assert!(!self.run.is_woken(), "a chunk within the reply woke the run");
        self.poll(0.0)
    }
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part} in:\n{text}");
}

/// A tool whose one parameter, `code`, must match `pattern`.
fn tool_with_pattern(pattern: &str) -> String {
    let schema = format!(r#"{{"type":"object","properties":{{"code":{{"pattern":{}}}}}}}"#, quoted(pattern));
    let schema = quoted(&schema);
    format!(r#"{{ "name": "find", "parameters": {{ "json": {schema} }}, "execute": {{ "$function": 1 }} }}"#)
}

fn quoted(text: &str) -> String {
    stringified(&text.into())
}

fn stringified(value: &JsValue) -> String {
    JSON::stringify(value).unwrap().into()
}

fn reaches_execute(pattern: &str, code: &str) -> bool {
    let options = format!(r#"{ADAPTER}, "tools": [{}]"#, tool_with_pattern(pattern));
    let reply = format!(r#"{{ "toolCalls": [{{ "name": "find", "args": {{ "code": "{code}" }} }}] }}"#);
    let mut run = DrivenRun::start(&options);
    run.poll(0.0);
    run.run.resolve(FIRST_TASK, &JsValue::from(reply).into());
    assert_holds(&run.poll(0.0), r#""type":"tool_call""#);
    run.driver.notes().contains(r#""callId""#)
}

#[wasm_bindgen_test]
fn a_pattern_is_matched_by_the_hosts_regexp_in_unicode_mode() {
    assert!(reaches_execute(r"^\p{Lu}.$", "Ø🌍"));
    assert!(!reaches_execute(r"^\p{Lu}.$", "ø🌍"));
}

#[wasm_bindgen_test]
fn a_pattern_that_only_the_older_mode_allows_is_matched_too() {
    assert!(reaches_execute(r"^\d\-\d$", "1-2"));
    assert!(!reaches_execute(r"^\d\-\d$", "1+2"));
}

#[wasm_bindgen_test]
fn a_pattern_that_the_host_cannot_compile_is_an_error_and_no_trap() {
    let table = JsValue::NULL.unchecked_into();
    let error = define_tool(table, &tool_with_pattern("(")).unwrap_err();
    assert_eq!(error.code(), Code::InvalidConfig);
    assert_holds(error.message(), "pattern");
}

#[wasm_bindgen_test]
fn a_context_that_was_dumped_and_loaded_keeps_its_branches() {
    let context = CoreContext::new();
    context.add(r#"{ "role": "user", "content": "one" }"#).unwrap();
    let first = context.head();
    context.add(r#"{ "role": "user", "content": "世界" }"#).unwrap();
    let (second, messages) = (context.head(), context.messages());
    context.restore(&first).unwrap();

    let loaded = CoreContext::load(&context.dump()).unwrap();
    assert_eq!(loaded.messages(), r#"[{"role":"user","content":"one"}]"#);
    loaded.restore(&second).unwrap();
    assert_eq!(loaded.messages(), messages);
}

#[wasm_bindgen_test]
fn a_failure_crosses_as_the_json_of_its_error() {
    let thrown = JsValue::from(CoreContext::new().add("7").unwrap_err());
    assert_holds(&thrown.as_string().unwrap(), r#""code":"invalid_input""#);
}

#[wasm_bindgen_test]
fn models_are_listed_without_their_secrets() {
    let configs = r#"[{
        "protocol": "openai-compat", "model": "mock", "apiKey": "secret",
        "baseURL": "https://user:secret@models.example/v1?key=secret", "limits": { "concurrency": 2 }
    }]"#;
    let listed = list_models(configs, None).unwrap();
    assert_holds(&listed, r#""baseURL":"https://models.example/v1""#);
    assert_holds(&listed, r#""limits":{"concurrency":2}"#);
    assert!(!listed.contains("secret"), "{listed}");
}

#[wasm_bindgen_test]
fn a_run_has_its_driver_fetch_and_gives_each_chunks_events_at_once() {
    let mut run = DrivenRun::start(HTTP_MODEL);
    assert_holds(&run.poll(0.0), "step_start");
    assert_holds(&run.driver.notes(), "fetch 0 POST https://models.example/v1/chat/completions {");
    assert_holds(&run.driver.notes(), r#""messages":[{"role":"user","content":"Hello"}]"#);

    let headers = js_sys::eval("new Headers()").unwrap();
    run.run.receive_head(FIRST_TASK, 200, headers.unchecked_ref());
    let delta = |text| format!("data: {{\"choices\":[{{\"delta\":{{\"content\":\"{text}\"}}}}]}}\n\n");
    let stream = delta("世") + &delta("界");
    let (within_a_letter, rest) = stream.as_bytes().split_at(stream.find('世').unwrap() + 1);
    assert_eq!(run.feed(within_a_letter), "");
    assert_eq!(run.feed(rest), concat!(r#"[{"type":"text_delta","content":"界"}]"#, "\0t\0\0\0\0世"));

    run.feed(b"data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\n");
    run.run.resolve(FIRST_TASK, &JsValue::from("").into());
    assert_holds(&run.poll(0.0), r#""status":"completed""#);
    assert_holds(&run.context.messages(), r#"{"role":"assistant","content":"世界"}"#);
}

#[wasm_bindgen_test]
fn a_time_out_goes_by_the_drivers_clock_and_releases_the_fetch() {
    let options =
        format!(r#"{HTTP_MODEL}, "timeouts": {{ "firstByteMs": 50 }}, "retry": {{ "attempts": 1 }}"#);
    let mut run = DrivenRun::start(&options);
    run.poll(1000.0);
    assert_holds(&run.driver.notes(), "wakeAt 1050");

    assert_eq!(run.poll(1049.0), "");
    assert_holds(&run.poll(1050.0), r#""code":"timeout""#);
    assert_holds(&run.driver.notes(), "release 0");
}

#[wasm_bindgen_test]
fn a_run_that_is_freed_unfinished_lets_go_of_its_context() {
    let message = r#"{ "role": "user", "content": "More" }"#;
    let mut run = DrivenRun::start(ADAPTER);
    run.poll(0.0);
    assert_eq!(run.context.add(message).unwrap_err().code(), Code::ContextBusy);

    drop(run.run);
    run.context.add(message).unwrap();
}
