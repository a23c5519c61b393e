//! Keeps a request's credentials out of all that comes of it. Providers echo keys, and `fetch` quotes URLs.

use std::borrow::Cow;

use crate::error::Error;
use crate::json::excerpt;

/// Anything shorter is a placeholder for a server that wants no key, and would match ordinary words.
const SHORTEST_SECRET: usize = 5;
/// Changing an answer does more harm than changing an error, so there only what is surely a key counts.
const SHORTEST_KEY: usize = 20;
const KEY_NAME_ENDINGS: [&str; 10] =
    ["key", "token", "auth", "authorization", "secret", "cookie", "jwt", "session", "sessionid", "sid"];
/// How URLs and some JSON encoders write the three signs of base64.
const SPELLINGS: [[&str; 3]; 5] =
    [["/", "+", "="], ["%2F", "%2B", "%3D"], ["\\/", "+", "="], ["/", "\\u002B", "="], ["/", "+", "\\u003d"]];
const LONGEST_MESSAGE: usize = 1000;
const MASK: &str = "[redacted]";

#[derive(Default)]
pub struct Secrets(Vec<Secret>);

#[derive(PartialEq)]
struct Secret {
    text: String,
    is_key: bool,
}

impl Secrets {
    /// `name` is that of the header, the cookie or the query's parameter.
    pub fn add(&mut self, name: &str, value: &str) {
        if value.len() < SHORTEST_SECRET {
            return;
        }
        let name = name.to_ascii_lowercase();
        let is_key = value.len() >= SHORTEST_KEY && KEY_NAME_ENDINGS.iter().any(|it| name.ends_with(it));
        let has_signs = value.bytes().any(|byte| matches!(byte, b'/' | b'+' | b'='));
        for [slash, plus, equals] in SPELLINGS.iter().take(if has_signs { SPELLINGS.len() } else { 1 }) {
            let text = value.replace('/', slash).replace('+', plus).replace('=', equals);
            let secret = Secret { text, is_key };
            // Most spellings come out alike, and each key is searched for in every event.
            if !self.0.contains(&secret) {
                self.0.push(secret);
            }
        }
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| secret.is_in(text))
    }

    /// Some gateways give their complaint about a key as the model's answer.
    pub fn without_keys<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        self.mask(text, true)
    }

    /// Every error of a request passes through here.
    pub fn redact(&self, mut error: Error) -> Error {
        if self.are_in(&error.message) {
            error.cause = None;
        }
        error.message = excerpt(&self.mask(Cow::Borrowed(&error.message), false), LONGEST_MESSAGE);
        error
    }

    fn mask<'a>(&self, mut text: Cow<'a, str>, only_keys: bool) -> Cow<'a, str> {
        for secret in &self.0 {
            if (secret.is_key || !only_keys) && secret.is_in(&text) {
                text = Cow::Owned(text.replace(secret.text.as_str(), MASK));
            }
        }
        text
    }
}

impl Secret {
    /// Asked of every streamed event, for which `contains` would take longer to prepare than to search.
    fn is_in(&self, text: &str) -> bool {
        let (secret, text) = (self.text.as_bytes(), text.as_bytes());
        let Some(&last) = secret.last() else { return false };
        memchr::memchr_iter(last, text).any(|end| text.get(..=end).is_some_and(|it| it.ends_with(secret)))
    }
}
