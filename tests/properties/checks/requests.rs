//! Whatever was parsed can be sent on, to any provider.

use agentfold::SharedMessage;
use agentfold::internals::Environment;
use agentfold::internals::wire::{ChatRequest, Endpoint, EndpointConfig, FittedRequest, PROTOCOLS};

use super::assert_json;

pub fn endpoint(name: &str) -> Endpoint {
    let protocol = PROTOCOLS.into_iter().find(|protocol| protocol.name() == name).unwrap();
    let base_url = Some("https://models.test/v1".into());
    Endpoint::new(EndpointConfig { base_url, ..EndpointConfig::new(protocol, "m".into()) }).unwrap()
}

pub fn request_of(messages: Vec<SharedMessage>) -> ChatRequest {
    let mut request = ChatRequest::default();
    request.messages = messages;
    request
}

pub fn fitted(endpoint: &Endpoint, request: &ChatRequest) -> FittedRequest {
    let compat = endpoint.profile.compat.clone();
    FittedRequest::new(request.clone(), compat, Some(endpoint), endpoint.protocol.wraps_output())
}

pub fn assert_sendable(request: &ChatRequest) {
    assert_one_result_for_each_call(&request.messages);
    for endpoint in PROTOCOLS.map(|protocol| endpoint(protocol.name())) {
        let (pieces, _) = endpoint.protocol.encode(&endpoint, &fitted(&endpoint, request));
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

impl Environment for Counter {
    fn date(&self) -> u64 {
        0
    }

    fn random(&self) -> u64 {
        self.0.set(self.0.get() + 1);
        agentfold::internals::json::fingerprint(self.0.get(), b"id")
    }
}
