//! Gives each provider's way of failing a code, by what it means and not by its status alone.

use crate::error::{Code, Error};
use crate::host::Millis;
use crate::json::{Document, Json, Kind};
use crate::substring;

/// Phrases in lower case, the most telling first. Credit runs out with a 429 or a 400, and a bad key can
/// be a 400 too.
const PHRASES: [(Code, &[&str]); 3] = [
    (
        Code::Quota,
        &[
            "insufficient_quota",
            "credit_balance_exhausted",
            "spend_limit_exceeded",
            "usage_limit_exceeded",
            "credit balance is too low",
            "api usage limits",
            "billing_error",
            "perday",
        ],
    ),
    (
        Code::ContextOverflow,
        &[
            "context_length_exceeded",
            "context length exceeded",
            "context window exceeded",
            "context_window_exceeded",
            "contextwindowexceeded",
            "exceed context limit",
            "exceeds the available context",
            "configured context size",
            "prompt exceeds max length",
            "decoded body exceeds",
            "maximum model length",
            "exceed_context_size",
            "request_too_large",
            "prompt is too long",
            "prompt too long",
            "exceeds the maximum number of tokens",
            "exceeds the context window",
            "maximum context length",
            "maximum prompt length",
            "reduce the length of the messages",
            "too large for model",
            "exceeded model token limit",
            "input is too long",
            "than the context length",
            "than the model's context length",
            "context window exceeds limit",
            "maximum allowed input length",
            "range of input length",
        ],
    ),
    (Code::Auth, &["api_key_invalid", "invalid_api_key", "incorrect api key", "authentication_error"]),
];

/// These mean an overflow too, unless the server is speaking of its rate limits.
const VAGUE_OVERFLOWS: [&str; 4] =
    ["too many tokens", "token limit exceeded", "prompt token count", "input token count"];
const RATE_LIMITS: [&str; 5] = ["rate limit", "rate_limit", "throttl", "too many requests", "please wait"];

/// What a failed response's headers say about trying again.
#[derive(Clone, Copy, Default)]
pub struct RetryHints {
    delay: Option<Millis>,
    should_retry: Option<bool>,
}

impl RetryHints {
    /// `time_until` gives the milliseconds from now until a date.
    pub fn read(
        header: &dyn Fn(&str) -> Option<String>,
        time_until: &dyn Fn(&str) -> Option<Millis>,
    ) -> Self {
        let read = |name, power| parse_scaled(&header(name)?, power);
        // Azure sends a `retry-after-ms` of 0 beside a `retry-after` of 1.
        let precise = read("retry-after-ms", 0).filter(|&delay| delay > 0);
        Self {
            delay: precise.or_else(|| read("retry-after", 3)).or_else(|| time_until(&header("retry-after")?)),
            should_retry: header("x-should-retry").and_then(|value| value.parse().ok()),
        }
    }
}

/// The failure that a response other than 2xx stands for.
pub fn http_failure(status: u16, hints: RetryHints, body: &[u8]) -> Error {
    let status = u64::from(status);
    let text = String::from_utf8_lossy(body);
    let document = Document::trusted(&text);
    let root = document.root().first().or(document.root());
    let error = if status < 400 {
        Error::new(Code::BadRequest, "a redirect, which is not followed: set baseURL to where it leads")
    } else {
        describe(root.get("error").or(root), status, text.trim())
    };
    let delay = hints.delay.or(error.retry_after_ms());
    let is_retryable = hints.should_retry.unwrap_or(error.is_retryable());
    let error = error.with_status(Some(status)).with_retry_after(delay).with_retryable(is_retryable);
    error.prefixed(&format!("HTTP {status}"))
}

/// The failure that a payload reports within a 200, if it does.
pub fn reported_failure(payload: Json) -> Option<Error> {
    let nested = payload.get("error");
    let report = match nested.kind() {
        Kind::Object | Kind::String if nested.raw().len() > 2 => nested,
        Kind::Absent if payload.kind() == Kind::Array => return reported_failure(payload.first()),
        _ => return None,
    };
    Some(failure_in_stream(report))
}

pub fn failure_in_stream(report: Json) -> Error {
    let status = report.get("status_code").or(report.get("code")).count();
    describe(report, status.filter(|status| (400..600).contains(status)).unwrap_or_default(), report.raw())
}

fn describe(report: Json, status: u64, fallback: &str) -> Error {
    let said = report.get("message").or(report.get("detail")).or(report);
    let mut message = match said.kind() {
        Kind::String => said.text().into_owned(),
        Kind::Absent if fallback.is_empty() => "the response has no body".to_owned(),
        Kind::Absent => fallback.to_owned(),
        _ => said.raw().to_owned(),
    };
    // OpenRouter's own message says only that the provider behind it failed.
    let upstream = report.get("metadata").get("raw").text();
    if !upstream.is_empty() {
        message = format!("{message}: {upstream}");
    }
    // OpenAI may name the setting that it refuses only here.
    let setting = report.get("param").text();
    if !substring::contains(&message, &setting) {
        message = format!("{message} (param: {setting})");
    }
    let [kind, code, details] = ["type", "code", "details"].map(|key| report.get(key).raw());
    let (code, retryable) = classify(status, &format!("{kind} {code} {details} {message}"));
    let delay = report
        .get("details")
        .items()
        .find_map(|detail| parse_scaled(detail.get("retryDelay").text().strip_suffix('s')?, 3));
    let error = Error::new(code, message).with_retryable(retryable);
    error.with_status((status > 0).then_some(status)).with_retry_after(delay)
}

/// The code for a failure, and whether trying again can help. `status` is 0 where there is none.
pub fn classify(status: u64, evidence: &str) -> (Code, bool) {
    let evidence = evidence.to_ascii_lowercase();
    let says = |phrase: &&str| substring::contains(&evidence, phrase);
    if let Some((code, _)) = PHRASES.iter().find(|(_, phrases)| phrases.iter().any(says)) {
        return (*code, false);
    }
    match status {
        // Groq refuses its own model's arguments. The next sample may be better.
        _ if says(&"tool_use_failed") => (Code::Provider, true),
        401 | 403 => (Code::Auth, false),
        402 => (Code::Quota, false),
        408 => (Code::Timeout, true),
        413 => (Code::ContextOverflow, false),
        429 => (Code::RateLimited, true),
        _ if VAGUE_OVERFLOWS.iter().any(says) && !RATE_LIMITS.iter().any(says) => {
            (Code::ContextOverflow, false)
        }
        // llama.cpp's server answers 500 when a model's chat template refuses the messages.
        _ if says(&"jinja exception") => (Code::BadRequest, false),
        0 if says(&"rate_limit") => (Code::RateLimited, true),
        0 if says(&"invalid_request") || says(&"invalid_prompt") => (Code::BadRequest, false),
        400..=408 | 410..=499 => (Code::BadRequest, false),
        _ => (Code::Provider, true),
    }
}

fn parse_scaled(number: &str, power: i64) -> Option<u64> {
    Document::trusted(number).root().decimal()?.scaled(power)
}
