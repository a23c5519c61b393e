//! OpenAI's Chat Completions, and the many servers that speak something like it.

mod decode;
mod encode;

use super::{ChatRequest, Decoder, Endpoint, Pieces, Protocol};
use crate::json::Json;
use crate::usage::Usage;

pub struct OpenAiChat;

impl Protocol for OpenAiChat {
    fn name(&self) -> &'static str {
        "openai-compat"
    }

    fn default_base_url(&self) -> &'static str {
        "https://api.openai.com/v1"
    }

    fn chat_path(&self, _: &Endpoint) -> String {
        "/chat/completions".to_owned()
    }

    fn headers(&self, endpoint: &Endpoint, key: Option<&str>) -> Vec<(&'static str, String)> {
        match key {
            Some(key) if is_azure(endpoint) => vec![("api-key", key.to_owned())],
            Some(key) => vec![("authorization", format!("Bearer {key}"))],
            None => Vec::new(),
        }
    }

    fn encode(&self, endpoint: &Endpoint, request: &ChatRequest) -> (Pieces, Box<dyn Decoder>) {
        (encode::body(endpoint, request), Box::new(decode::ChatDecoder::default()))
    }
}

fn is_azure(endpoint: &Endpoint) -> bool {
    ["azure.com", "azure.us", "azure.cn"].iter().any(|domain| endpoint.address.is_at(domain))
}

/// Both of OpenAI's protocols count alike, under other names: `prompt` or `input`, `completion` or `output`.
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
