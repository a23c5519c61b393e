//! Whatever was parsed can be sent on, to any provider.

use agentfold::error::Code;
use agentfold::field::Field;
use agentfold::json::Document;
use agentfold::message::SharedMessage;
use agentfold::wire::{ChatRequest, Endpoint};

use super::assert_json;

const PROTOCOLS: [&str; 4] = ["openai-compat", "openai-responses", "anthropic", "gemini"];

pub fn endpoint(protocol: &str) -> Endpoint {
    let config = format!(r#"{{"protocol":"{protocol}","model":"m","baseURL":"https://models.test/v1"}}"#);
    Endpoint::read(&Field::new(Document::trusted(&config).root(), "model", Code::InvalidConfig)).unwrap()
}

pub fn assert_sendable(request: &ChatRequest) {
    assert_one_result_for_each_call(&request.messages);
    for endpoint in PROTOCOLS.map(endpoint) {
        let (pieces, _) = endpoint.protocol.encode(&endpoint, request);
        let mut body = Vec::new();
        pieces.write(&mut |block| body.extend(block));
        assert_eq!(body.len(), pieces.length());
        assert_json(str::from_utf8(&body).unwrap());
    }
}

fn assert_one_result_for_each_call(messages: &[SharedMessage]) {
    let mut open: Vec<&str> = Vec::new();
    for message in messages {
        match message.result() {
            Some(result) => assert_eq!(open.pop(), Some(&*result.call_id)),
            None => {
                assert_eq!(open, [""; 0]);
                open = message.calls().iter().rev().map(|call| &*call.id).collect();
            }
        }
    }
    assert_eq!(open, [""; 0]);
}

/// A clock that stands still, and ids that count up.
#[derive(Default)]
pub struct Counter(std::cell::Cell<u64>);

impl agentfold::host::Environment for Counter {
    fn date(&self) -> u64 {
        0
    }

    fn random(&self) -> u64 {
        self.0.set(self.0.get() + 1);
        agentfold::json::fingerprint(self.0.get(), b"id")
    }
}
