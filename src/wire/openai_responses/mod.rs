//! OpenAI's Responses, used statelessly: each request holds every item. Only a transport has the vendor keep anything.

mod decode;
mod encode;
mod hosted;

use super::{Decoder, Embedder, Endpoint, FittedRequest, Protocol, openai};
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

    fn encode(&self, endpoint: &Endpoint, request: &FittedRequest) -> (Pieces, Box<dyn Decoder>) {
        (encode::body(endpoint, request), Box::new(decode::ResponseDecoder::default()))
    }

    fn wraps_output(&self) -> bool {
        true
    }

    fn embedder(&self) -> Option<&dyn Embedder> {
        Some(&openai::Embeddings)
    }
}
