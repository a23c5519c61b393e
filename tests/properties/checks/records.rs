//! Records that load, however they were damaged, give a context that can be read, saved, merged and resumed.
//!
//! The input has a record on each line.

use std::cell::RefCell;
use std::future::{pending, ready};
use std::rc::Rc;
use std::task::{Context, Waker};

use agentfold::internals::Environment;
use agentfold::internals::history::History;
use agentfold::internals::js::{Bridge, Callback, Job, OnValue, Senders, Task, with_bridge};
use agentfold::internals::json::{self, Raw, Writer};
use agentfold::{Code, Host, HttpRequest, Message, Millis, ResponseSink, Result, async_trait};
use futures::FutureExt;

use super::assert_json;
use super::requests::{Counter, assert_sendable, request_of};

/// The samples' program. Function 0 is the model, 1 gives the workflow, and 2 is a tool or a step.
const AGENT: &str = r#"{"agent":{
  "model":{"id":"m","allowScopes":["pii"],"$adapter":{"chat":{"$function":0}}},
  "tools":[
    {"name":"errand","parameters":{"json":"{}"},"$child":{"$function":1}},
    {"name":"send","parameters":{"json":"{}"},"execute":{"$function":2},"needsApproval":true},
    {"name":"locate","parameters":{"json":"{}"}}
  ]}}"#;

/// Far more than a run needs in which nothing waits.
const MOST_POLLS: usize = 1000;

pub fn records(bytes: &[u8]) -> bool {
    let mut context = History::default();
    let mut refused = 0;
    for line in String::from_utf8_lossy(bytes).lines() {
        // Were a record out of place always the end, no other order of records would ever be tried.
        if !load(&mut context, line) {
            let place =
                format!(r#"{{"id":"{}-1","parent":"{}"}}"#, context.next_position(), context.head_id());
            refused += usize::from(!load(&mut context, &json::merged(line, &place)));
        }
    }
    check_context(&context);
    let mut merged = History::default();
    merged.merge(&context, &Counter::default()).unwrap();
    check_context(&merged);
    check_context(&resumed(context));
    refused == 0
}

fn load(context: &mut History, record: &str) -> bool {
    let outcome = context.load_record(record);
    if let Err(error) = &outcome {
        assert!(matches!(error.code(), Code::Store | Code::LimitExceeded), "{error}");
    }
    outcome.is_ok()
}

fn check_context(context: &History) {
    let mut nodes = Writer::default();
    context.write_nodes(&mut nodes);
    assert_json(nodes.text());
    context.pending().iter().for_each(|(_, pending)| assert_json(&json::encode(pending)));

    let saved = context.to_json();
    assert_json(&saved);
    assert_eq!(History::from_json(&saved).unwrap().to_json(), saved);

    for tip in context.tips().into_iter().rev().take(2) {
        let mut fork = context.fork();
        fork.restore(&tip).unwrap();
        fork.unfold(&tip).ok();
        fork.add(vec![Message::user("Go on")], &Counter::default()).unwrap();
        assert_sendable(&request_of(fork.branch().messages()));
    }
}

/// Approves all that waits for a decision.
fn resumed(context: History) -> History {
    let approvals = json::object(|out| {
        for (_, pending) in context.pending().iter().filter(|(_, pending)| pending.needs_approval) {
            out.field(&pending.id, true);
        }
    });
    let how = json::object(|out| out.key("resume").object(|out| out.key("decisions").value(Raw(&approvals))));
    let context = Rc::new(RefCell::new(context));
    let host = Rc::new(InstantHost::default());
    with_bridge(host.clone(), || {
        let mut job = Job::run(host, &context, AGENT, &how).unwrap();
        let error_code = (0..MOST_POLLS).find_map(|_| {
            job.poll(&mut Context::from_waker(Waker::noop()));
            ending(&job.take_events())
        });
        assert_ne!(error_code.expect("the run hangs"), "internal");
    });
    context.borrow().fork()
}

/// If the batch ends the run, the code of its error, which is empty for none.
fn ending(batch: &str) -> Option<String> {
    let json = batch.split('\0').next().filter(|json| !json.is_empty())?;
    assert_json(json);
    let document = json::Document::parse_wrapped(json, json::MAX_DEPTH).unwrap();
    let last = document.root().items().last()?;
    let (kind, code) = (last.get("type"), last.get("error").get("code").text());
    (kind.is("done") || kind.is("error")).then(|| code.into_owned())
}

#[derive(Default)]
struct InstantHost(Counter);

#[async_trait(?Send)]
impl Host for InstantHost {
    async fn fetch(&self, _: HttpRequest, _: Rc<dyn ResponseSink>) -> Result<()> {
        pending().await
    }

    async fn sleep_until(&self, _: Millis) {
        pending().await
    }

    fn now(&self) -> Millis {
        0
    }

    fn date(&self) -> Millis {
        self.0.date()
    }

    fn random(&self) -> u64 {
        self.0.random()
    }

    fn matches(&self, _: &str, _: &str) -> Option<bool> {
        None
    }
}

impl Bridge for InstantHost {
    fn call(&self, function: Callback, input: &str, _: Option<OnValue>) -> Task<String> {
        assert_json(input);
        let reply = if function.index == 0 { r#"{"content":"Done"}"# } else { r#"{"value":"Sent"}"# };
        ready(Ok(reply.to_owned())).boxed_local()
    }

    fn stream(&self, _: Callback, _: &str, _: OnValue) -> Task<()> {
        pending().boxed_local()
    }

    fn fetch(&self, _: Senders, _: HttpRequest, _: Rc<dyn ResponseSink>) -> Task<()> {
        pending().boxed_local()
    }

    fn describe(&self, _: Callback) -> Result<String> {
        Ok(format!(r#"{{"workflow":{{"sequence":[{{"function":{{"$function":2}}}},{AGENT}]}}}}"#))
    }
}
