//! Anthropic's Messages.

mod decode;
mod encode;
mod model;
mod preamble;
mod settings;

use super::{ChatRequest, Decoder, Endpoint, Protocol};
use crate::json::Pieces;

pub struct Anthropic;

impl Protocol for Anthropic {
    fn name(&self) -> &'static str {
        "anthropic"
    }

    fn default_base_url(&self) -> &'static str {
        "https://api.anthropic.com/v1"
    }

    fn chat_path(&self, _: &Endpoint) -> String {
        "/messages".to_owned()
    }

    fn headers(&self, _: &Endpoint, key: Option<&str>) -> Vec<(&'static str, String)> {
        let mut headers = vec![
            // The later version refuses `temperature` for every model, and compatible servers know this one.
            ("anthropic-version", "2023-06-01".to_owned()),
            ("anthropic-dangerous-direct-browser-access", "true".to_owned()),
        ];
        headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
        headers
    }

    fn encode(&self, endpoint: &Endpoint, request: &ChatRequest) -> (Pieces, Box<dyn Decoder>) {
        let (body, prefix) = encode::body(endpoint, request);
        (body, Box::new(decode::MessageDecoder::new(prefix)))
    }
}
