//! Google's generateContent, at the Gemini API or at Vertex AI.

mod decode;
mod encode;

use super::{ChatRequest, Decoder, Embedder, Endpoint, Protocol};
use crate::json::{self, Json, Pieces};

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

    fn headers(&self, _: &Endpoint, key: Option<&str>) -> Vec<(&'static str, String)> {
        match key {
            // Google's OAuth tokens, which Vertex takes, start so.
            Some(token) if token.starts_with("ya29.") => vec![("authorization", format!("Bearer {token}"))],
            Some(key) => vec![("x-goog-api-key", key.to_owned())],
            None => Vec::new(),
        }
    }

    fn encode(&self, endpoint: &Endpoint, request: &ChatRequest) -> (Pieces, Box<dyn Decoder>) {
        (encode::body(endpoint, request), Box::new(decode::ContentDecoder::default()))
    }

    fn embedder(&self) -> Option<&dyn Embedder> {
        Some(self)
    }
}

impl Embedder for Gemini {
    fn encode(&self, endpoint: &Endpoint, texts: &[String]) -> (String, String) {
        let item = |text| {
            json::object(|out| {
                out.field("model", resource(endpoint)).key("content").object(|out| {
                    out.key("parts").array(|out| out.object(|out| out.key("text").value(text)));
                });
            })
        };
        // Options such as `outputDimensionality` belong to each text, not to the batch.
        let body = json::object(|out| {
            out.key("requests");
            out.array(|out| {
                texts.iter().for_each(|text| out.raw(&json::merged(&item(text), &endpoint.extra_body)))
            });
        });
        (format!("/{}:batchEmbedContents", resource(endpoint)), body)
    }

    fn decode<'a>(&self, body: Json<'a>) -> Vec<Json<'a>> {
        body.get("embeddings").items().map(|embedding| embedding.get("values")).collect()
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
