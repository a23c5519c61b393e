//! OpenAI's Chat Completions, and the many servers that speak something like it.

mod calls;
mod decode;
mod encode;

use super::{ChatRequest, Decoder, Embedder, Endpoint, Protocol, openai};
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

    fn headers(&self, endpoint: &Endpoint, key: Option<&str>) -> Vec<(&'static str, String)> {
        openai::headers(endpoint, key)
    }

    fn encode(&self, endpoint: &Endpoint, request: &ChatRequest) -> (Pieces, Box<dyn Decoder>) {
        (encode::body(endpoint, request), Box::new(decode::ChatDecoder::default()))
    }

    fn wraps_output(&self) -> bool {
        true
    }

    fn embedder(&self) -> Option<&dyn Embedder> {
        Some(&openai::Embeddings)
    }
}
