//! Anthropic's Messages.

mod decode;
mod encode;
mod preamble;
mod server_state;
mod settings;

pub use server_state::without_container;

use super::{Decoder, Endpoint, FittedRequest, Protocol};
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

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[
            // The later version refuses `temperature` for every model, and compatible servers know this one.
            ("anthropic-version", "2023-06-01"),
            ("anthropic-dangerous-direct-browser-access", "true"),
        ]
    }

    fn encode(&self, endpoint: &Endpoint, request: &FittedRequest) -> (Pieces, Box<dyn Decoder>) {
        let (body, prefix) = encode::body(endpoint, request);
        (body, Box::new(decode::MessageDecoder::new(prefix)))
    }
}
