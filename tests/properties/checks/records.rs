//! Records that load, however they were damaged, give a context that can be read, saved, merged and resumed.
//!
//! The input has a record on each line.

use std::cell::RefCell;
use std::future::{pending, ready};
use std::rc::Rc;

use agentfold::agent::{Session, launch};
use agentfold::error::{Code, Handle};
use agentfold::event::Event;
use agentfold::history::History;
use agentfold::host::{Chunks, Environment, Host, HttpRequest, HttpResponse, Millis, Task};
use agentfold::json::schema::Patterns;
use agentfold::json::{self, Raw, Writer};
use agentfold::message::Message;
use agentfold::wire::ChatRequest;
use futures::{FutureExt, StreamExt, stream};

use super::assert_json;
use super::requests::{Counter, assert_sendable};

/// The samples' program. Function 0 is the model, 1 gives the workflow, and 2 is a tool or a step.
const AGENT: &str = r#"{"agent":{
  "model":{"id":"m","allowScopes":["pii"],"$adapter":{"chat":{"$function":0}}},
  "tools":[
    {"name":"errand","parameters":{"json":"{}"},"execute":{"$function":1},"$isChild":true},
    {"name":"send","parameters":{"json":"{}"},"execute":{"$function":2},"needsApproval":true},
    {"name":"locate","parameters":{"json":"{}"}}
  ]}}"#;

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
        assert!(matches!(error.code, Code::Store | Code::LimitExceeded), "{error}");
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
        fork.add(vec![Message::user("Go on".into())], &Counter::default()).unwrap();
        assert_sendable(&ChatRequest { messages: fork.branch().messages(), ..ChatRequest::default() });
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
    let session = Session::new(Rc::new(InstantHost::default()), context.clone());
    let run = launch(&session, AGENT, &how).unwrap();
    if let Err(error) = run.now_or_never().expect("the run hangs") {
        assert_ne!(error.code, Code::Internal, "{error}");
    }
    context.borrow().fork()
}

#[derive(Default)]
struct InstantHost(Counter);

impl Environment for InstantHost {
    fn date(&self) -> Millis {
        self.0.date()
    }

    fn random(&self) -> u64 {
        self.0.random()
    }
}

impl Patterns for InstantHost {
    fn matches(&self, _: &str, _: &str) -> Option<bool> {
        None
    }
}

impl Host for InstantHost {
    fn now(&self) -> Millis {
        0
    }

    fn wake_at(&self, _: Millis) {}

    fn fetch(&self, _: HttpRequest) -> Task<HttpResponse> {
        pending().boxed_local()
    }

    fn call(&self, function: Handle, input: &str) -> Task<String> {
        assert_json(input);
        let reply = match function.0 {
            0 => r#"{"content":"Done"}"#.to_owned(),
            1 => format!(r#"{{"workflow":{{"sequence":[{{"function":{{"$function":2}}}},{AGENT}]}}}}"#),
            _ => r#"{"value":"Sent"}"#.to_owned(),
        };
        ready(Ok(reply)).boxed_local()
    }

    fn stream(&self, _: Handle, _: &str) -> Chunks {
        stream::pending().boxed_local()
    }

    fn emit(&self, event: &Event) {
        assert_json(&json::encode(event));
    }
}
