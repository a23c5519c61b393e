//! What OpenAI's two protocols share: the key, sampling, usage and embeddings.

use super::{Effort, Embedder, Endpoint, Generation};
use crate::json::{self, Json, Raw};
use crate::usage::Usage;

pub const BASE_URL: &str = "https://api.openai.com/v1";

pub fn headers(endpoint: &Endpoint, key: Option<&str>) -> Vec<(&'static str, String)> {
    match key {
        Some(key) if is_azure(endpoint) => vec![("api-key", key.to_owned())],
        Some(key) => vec![("authorization", format!("Bearer {key}"))],
        None => Vec::new(),
    }
}

/// Whether it is OpenAI's own server, and not one that is only like it.
pub fn is_original(endpoint: &Endpoint) -> bool {
    endpoint.address.is_at("openai.com") || is_azure(endpoint)
}

fn is_azure(endpoint: &Endpoint) -> bool {
    ["azure.com", "azure.us", "azure.cn"].iter().any(|domain| endpoint.address.is_at(domain))
}

/// OpenAI's own models refuse one while they reason.
pub fn temperature<'a>(endpoint: &Endpoint, generation: &'a Generation) -> Option<Raw<'a>> {
    let reasons = generation.reasoning.is_some_and(|effort| effort != Effort::None);
    generation.temperature.as_deref().filter(|_| !(reasons && is_original(endpoint))).map(Raw)
}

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
        let format = is_original(endpoint).then_some("base64");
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
