//! What OpenAI's two protocols share: usage and embeddings.

use super::compat::EmbeddingFormat;
use super::{Embedder, Endpoint};
use crate::json::{self, Json};
use crate::usage::Usage;

pub const BASE_URL: &str = "https://api.openai.com/v1";

/// The protocols count alike, under other names: `prompt` or `input`, `completion` or `output`.
pub fn read_usage(usage: Json, input_name: &str, output_name: &str) -> Usage {
    let count = |value: Json| value.count().unwrap_or_default();
    let member = |name, suffix| usage.get(&format!("{name}_{suffix}"));
    let input = count(member(input_name, "tokens"));
    let input_details = member(input_name, "tokens_details");
    // DeepSeek and Moonshot have names of their own for cached tokens.
    let cached = input_details.get("cached_tokens").or(usage.get("prompt_cache_hit_tokens"));
    Usage {
        input,
        // Some servers leave reasoning out of the output, but not out of the total.
        output: count(member(output_name, "tokens"))
            .max(count(usage.get("total_tokens")).saturating_sub(input)),
        cache_read: count(cached.or(usage.get("cached_tokens"))),
        cache_write: count(input_details.get("cache_write_tokens")),
        reasoning: count(member(output_name, "tokens_details").get("reasoning_tokens")),
        cost: None,
    }
}

pub struct Embeddings;

impl Embedder for Embeddings {
    fn encode(&self, endpoint: &Endpoint, texts: &[String]) -> (String, String) {
        // Base64 is a quarter of the size, but not every compatible server knows it.
        let format =
            (endpoint.profile.compat.embedding_format == EmbeddingFormat::Base64).then_some("base64");
        let body = json::object(|out| {
            out.field("model", &endpoint.model).field("encoding_format", format).field("input", texts);
        });
        ("/embeddings".to_owned(), json::merged(&body, &endpoint.extra_body))
    }

    fn decode<'a>(&self, body: Json<'a>) -> Vec<Json<'a>> {
        let items = body.get("data").items();
        let mut vectors = vec![Json::default(); items.clone().count()];
        for (position, item) in items.enumerate() {
            let index = item.get("index").count().map_or(position, |index| index as usize);
            if let Some(vector) = vectors.get_mut(index) {
                *vector = item.get("embedding");
            }
        }
        vectors
    }
}
