//! Why a reply ended, in any server's words. Gateways pass on the words of the vendor behind them.

use crate::error::{Code, Error, Result};
use crate::message::FinishReason;
use crate::substring;

/// Fails if the reply broke off, or filled the model's window: neither is an answer.
pub fn read_finish_reason(given: &str) -> Result<FinishReason> {
    let reason = given.to_ascii_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| substring::contains(&reason, part));
    let failure = |code| {
        let message = format!("the provider ended the reply with {given}");
        Err(Error::new(code, message).with_retryable(code == Code::Provider))
    };
    Ok(match reason.as_str() {
        "end_turn" | "stop_sequence" | "tool_use" => FinishReason::Stop,
        // Gemini goes on from `continuation` only by a token that no other model takes.
        "continuation" => FinishReason::Length,
        "pause_turn" => FinishReason::Unfinished,
        "model_length" => return failure(Code::ContextOverflow),
        _ if has(&["context"]) => return failure(Code::ContextOverflow),
        _ if has(&["length", "max_tokens", "max_output_tokens", "token_limit"]) => FinishReason::Length,
        _ if has(&["filter", "guardrail", "sensitive"]) => FinishReason::ContentFilter,
        _ if has(FAULTS) => return failure(Code::Provider),
        other => FinishReason::from_name(other),
    })
}

/// Parts of the reasons after which another attempt may do better.
#[rustfmt::skip]
const FAULTS: &[&str] = &[
    "error", "fail", "abort", "cancel", "interrupt", "incomplete", "truncat", "connect", "timeout", "overload",
    "insufficient_system", "malformed",
];
