//! OpenAI's Responses, used statelessly: nothing is stored at the vendor, and each request holds every item.

mod decode;
mod encode;

use super::{ChatRequest, Decoder, Embedder, Endpoint, Protocol, openai};
use crate::json::Pieces;

pub struct OpenAiResponses;

impl Protocol for OpenAiResponses {
    fn name(&self) -> &'static str {
        "openai-responses"
    }

    fn default_base_url(&self) -> &'static str {
        openai::BASE_URL
    }

    fn chat_path(&self, _: &Endpoint) -> String {
        "/responses".to_owned()
    }

    fn headers(&self, endpoint: &Endpoint, key: Option<&str>) -> Vec<(&'static str, String)> {
        openai::headers(endpoint, key)
    }

    fn encode(&self, endpoint: &Endpoint, request: &ChatRequest) -> (Pieces, Box<dyn Decoder>) {
        (encode::body(endpoint, request), Box::new(decode::ResponseDecoder::default()))
    }

    fn wraps_output(&self) -> bool {
        true
    }

    fn embedder(&self) -> Option<&dyn Embedder> {
        Some(&openai::Embeddings)
    }
}
