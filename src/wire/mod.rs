//! Providers' protocols: bytes in, bytes out, and no I/O.

mod address;
mod anthropic;
mod body;
mod compat;
mod draft;
mod endpoint;
mod failure;
mod finish;
mod fit;
mod gemini;
mod layout;
mod openai;
mod openai_chat;
mod openai_responses;
mod payloads;
mod provider_tool;
mod reader;
mod refusal;
mod request;
mod schema;
mod secrets;
mod sse;
mod tool_description;

pub use anthropic::without_container;
pub use body::{has_only_name_characters, is_legal_name};
pub use compat::{Compat, EmbeddingFormat, Profile, Target};
pub use draft::{Draft, DraftDelta, Listener, MAX_RESPONSE, Reply, too_large};
pub use endpoint::{Cache, Credentials, Endpoint, EndpointConfig, clean_headers, clean_key};
pub use failure::{RetryHints, classify, http_failure};
pub use finish::read_finish_reason;
pub use fit::{FittedRequest, family, file_note};
pub use layout::with_new_text;
pub use payloads::Payloads;
pub use provider_tool::ProviderTool;
pub use reader::Reader;
pub use refusal::{Refusal, Remedy};
pub use request::{ChatRequest, Effort, Generation, ToolChoice};
pub use schema::{WRAPPER_KEY, needs_wrapper};
pub use secrets::Secrets;
#[cfg(feature = "internals")]
pub use sse::EventSource;
pub use tool_description::ToolDescription;

use crate::error::Result;
use crate::json::{Json, Pieces};

pub const OPENAI_CHAT: &dyn Protocol = &openai_chat::OpenAiChat;
pub const OPENAI_RESPONSES: &dyn Protocol = &openai_responses::OpenAiResponses;
pub const ANTHROPIC: &dyn Protocol = &anthropic::Anthropic;
pub const GEMINI: &dyn Protocol = &gemini::Gemini;
pub const PROTOCOLS: [&dyn Protocol; 4] = [OPENAI_CHAT, OPENAI_RESPONSES, ANTHROPIC, GEMINI];

pub trait Protocol {
    /// The value of the `protocol` option.
    fn name(&self) -> &'static str;

    fn default_base_url(&self) -> &'static str;

    /// What follows the base URL.
    fn chat_path(&self, endpoint: &Endpoint) -> String;

    /// The headers that the protocol needs beside the key's. Any other could fail a browser's preflight.
    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn encode(&self, endpoint: &Endpoint, request: &FittedRequest) -> (Pieces, Box<dyn Decoder>);

    /// Whether an output that is no object is asked for, and comes, under [`WRAPPER_KEY`].
    fn wraps_output(&self) -> bool {
        false
    }

    fn embedder(&self) -> Option<&dyn Embedder> {
        None
    }
}

pub trait Embedder {
    /// Gives the path and the body.
    fn encode(&self, endpoint: &Endpoint, texts: &[String]) -> (String, String);

    /// The vectors in the order of their texts, each an array or the base64 of its floats.
    fn decode<'a>(&self, body: Json<'a>) -> Vec<Json<'a>>;
}

/// Reads one reply into a draft. It sets the draft's finish reason or ends it, or the reply counts as cut off.
pub trait Decoder {
    /// One event of a stream.
    fn event(&mut self, event: Json, draft: &mut Draft) -> Result<()>;

    /// A reply that was not streamed.
    fn whole(&mut self, body: Json, draft: &mut Draft) -> Result<()>;

    /// Whether `[DONE]` alone makes a stream whole. Elsewhere only gateways send it, even after a fault.
    fn ends_with_done(&self) -> bool {
        false
    }

    /// What the provider needs echoed, as JSON.
    fn native(&self, draft: &Draft) -> Option<String>;
}
