//! OpenAI's Chat Completions, and the many servers that speak something like it.

mod calls;
mod decode;
mod encode;

use super::{Decoder, Embedder, Endpoint, FittedRequest, Protocol, openai};
use crate::json::Pieces;

pub struct OpenAiChat;

impl Protocol for OpenAiChat {
    fn name(&self) -> &'static str {
        "openai-compat"
    }

    fn default_base_url(&self) -> &'static str {
        openai::BASE_URL
    }

    fn chat_path(&self, _: &Endpoint) -> String {
        "/chat/completions".to_owned()
    }

    fn encode(&self, endpoint: &Endpoint, request: &FittedRequest) -> (Pieces, Box<dyn Decoder>) {
        (encode::body(endpoint, request), Box::new(decode::ChatDecoder::default()))
    }

    fn wraps_output(&self) -> bool {
        true
    }

    fn embedder(&self) -> Option<&dyn Embedder> {
        Some(&openai::Embeddings)
    }
}
