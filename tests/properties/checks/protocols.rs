//! A response reads the same however it is cut, and the reply can be shown, stored and sent on.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::internals::history::History;
use agentfold::internals::json;
use agentfold::internals::wire::{
    ChatRequest, Credentials, Draft, DraftDelta, Listener, Reader, RetryHints, http_failure,
};
use agentfold::{Assistant, Message, Result, Role};

use super::requests::{Counter, assert_sendable, endpoint, fitted, request_of};
use super::{assert_json, chunks};

/// The samples echo it.
const KEY: &str = "sk-synthetic-0123456789abcdef";

pub fn openai_chat(bytes: &[u8]) -> bool {
    check("openai-compat", bytes)
}

pub fn openai_responses(bytes: &[u8]) -> bool {
    check("openai-responses", bytes)
}

pub fn anthropic(bytes: &[u8]) -> bool {
    check("anthropic", bytes)
}

pub fn gemini(bytes: &[u8]) -> bool {
    check("gemini", bytes)
}

fn credentials() -> Credentials {
    Credentials { key: Some(KEY.to_owned()), headers: Vec::new() }
}

fn check(protocol: &str, bytes: &[u8]) -> bool {
    let secrets = endpoint(protocol).secrets(&credentials());
    let refusal = secrets.redact(http_failure(400, RetryHints::default(), bytes));
    assert!(!refusal.message().contains(KEY));

    let (whole, split) = (Rc::default(), Rc::default());
    let outcome = read(protocol, &[bytes], &whole).map_err(|error| json::encode(secrets.redact(error)));
    let again = read(protocol, &chunks(bytes), &split).map_err(|error| json::encode(secrets.redact(error)));
    assert_eq!(outcome, again);
    assert_eq!(whole, split);
    match outcome {
        Ok((reply, _)) => check_reply(reply, &whole.borrow()),
        Err(error) => {
            assert!(!error.contains(KEY));
            return false;
        }
    }
    true
}

/// Gives the reply, and all else that is known of it.
fn read(protocol: &str, chunks: &[&[u8]], shown: &Rc<RefCell<Shown>>) -> Result<(Assistant, String)> {
    let endpoint = endpoint(protocol);
    let secrets = endpoint.secrets(&credentials());
    let mut request = fitted(&endpoint, &ChatRequest::default());
    request.has_think_tags = true;
    let (_, decoder) = endpoint.protocol.encode(&endpoint, &request);
    let mut reader = Reader::new(decoder, Rc::new(secrets));
    let mut draft = Draft::new(Box::new(Watcher(shown.clone())));
    draft.begin(&request);
    for chunk in chunks {
        reader.push(chunk, &mut draft)?;
    }
    let native = reader.finish(&mut draft)?;
    let reply = draft.finish(&endpoint.issuer, native);
    let findings = [
        json::encode(reply.sources.as_slice()),
        json::encode(reply.provider_calls.as_slice()),
        json::encode(&reply.response),
    ];
    findings.iter().for_each(|json| assert_json(json));
    Ok((reply.message, format!("{:?} {:?} {findings:?}", reply.finish, draft.usage)))
}

fn check_reply(reply: Assistant, shown: &Shown) {
    // Half a pair at the very end is given up on after the last delta.
    let trimmed = |text: &str| text.trim_end_matches('\u{fffd}').to_owned();
    assert_eq!(trimmed(&reply.text), trimmed(&shown.text));
    assert_eq!(trimmed(&reply.reasoning), trimmed(&shown.reasoning));

    let reply = Message::new(Role::Assistant(reply));
    assert_json(&json::encode(&reply));
    let mut context = History::default();
    context.add(vec![reply, Message::user("Go on")], &Counter::default()).unwrap();
    let stored = context.to_json();
    assert_eq!(History::from_json(&stored).unwrap().to_json(), stored);
    assert_sendable(&request_of(context.branch().messages()));
}

#[derive(Debug, Default, PartialEq)]
struct Shown {
    text: String,
    reasoning: String,
    args: Vec<[String; 3]>,
    calls: usize,
}

struct Watcher(Rc<RefCell<Shown>>);

impl Listener for Watcher {
    fn delta(&mut self, delta: DraftDelta) {
        let mut shown = self.0.borrow_mut();
        match delta {
            DraftDelta::Text(text) => shown.text.push_str(text),
            DraftDelta::Reasoning(text) => shown.reasoning.push_str(text),
            DraftDelta::Args { id, name, text } => shown.args.push([id, name, text].map(str::to_owned)),
        }
    }

    fn call_id(&mut self, given: &str) -> String {
        let mut shown = self.0.borrow_mut();
        shown.calls += 1;
        format!("{given}#{}", shown.calls)
    }
}
