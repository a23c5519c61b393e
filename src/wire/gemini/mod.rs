//! Google's generateContent, at the Gemini API or at Vertex AI.

mod decode;
mod embed;
mod encode;
mod grounding;

use super::{Decoder, Embedder, Endpoint, FittedRequest, Protocol};
use crate::json::Pieces;

pub struct Gemini;

impl Protocol for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn default_base_url(&self) -> &'static str {
        "https://generativelanguage.googleapis.com/v1beta"
    }

    fn chat_path(&self, endpoint: &Endpoint) -> String {
        let method = if endpoint.stream { "streamGenerateContent?alt=sse" } else { "generateContent" };
        format!("/{}:{method}", resource(endpoint))
    }

    fn encode(&self, endpoint: &Endpoint, request: &FittedRequest) -> (Pieces, Box<dyn Decoder>) {
        (encode::body(endpoint, request), Box::new(decode::ContentDecoder::default()))
    }

    fn embedder(&self) -> Option<&dyn Embedder> {
        Some(&embed::Embeddings)
    }
}

/// Google's own lists name a model with its collection, and people paste that.
fn resource(endpoint: &Endpoint) -> String {
    let model = &endpoint.model;
    if model.starts_with("models/") || model.starts_with("tunedModels/") {
        model.clone()
    } else {
        format!("models/{model}")
    }
}
