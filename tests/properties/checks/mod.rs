//! What must hold for any bytes at all. The seeded tests and the fuzz targets both call these.
//!
//! Each panics at a fault, and tells whether the input was accepted, so that a test can see that it gets far.

mod json;
mod protocols;
mod records;
mod requests;
mod schemas;
mod serde_value;
mod series;
mod sse;

use agentfold::internals::json::fingerprint;
use fastrand::Rng;
pub use json::partial_json;
pub use protocols::{anthropic, gemini, openai_chat, openai_responses};
pub use records::records;
pub use schemas::schemas;
pub use sse::sse;

/// Cuts `bytes` into chunks, in a way that follows from them, so that an input replays by itself.
fn chunks(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut random = Rng::with_seed(fingerprint(0, bytes));
    let longest = random.choice([1, 7, 300]).unwrap();
    let mut chunks = Vec::new();
    while !bytes.is_empty() {
        let (chunk, rest) = bytes.split_at(random.usize(1..=longest).min(bytes.len()));
        chunks.push(chunk);
        bytes = rest;
    }
    chunks
}

/// By another parser's judgement, at any depth.
#[track_caller]
fn assert_json(text: &str) {
    if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
        panic!("{error}: {text}");
    }
}
