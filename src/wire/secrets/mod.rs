//! Keeps a request's credentials out of all that comes of it, and changes nothing else. Providers echo keys, and
//! `fetch` quotes URLs.
//!
//! This is the only masker. Recordings, MCP and the AI SDK's models reach it through the binding.

mod credentials;
mod names;
mod secret;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

use crate::error::{Code, Error};
use crate::json::clipped;
pub(super) use names::Naming;
use secret::{Secret, Strength};

const LONGEST_MESSAGE: usize = 1000;
const MASK: &str = "[redacted]";

/// The longest first, since one can be the start of another.
#[derive(Default)]
pub struct Secrets(Vec<Secret>);

impl Secrets {
    pub fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| secret.find(text, 0).is_some())
    }

    /// For a reply. Some gateways give their complaint about a key as the model's answer.
    pub fn without_keys<'a>(&self, mut text: Cow<'a, str>) -> Cow<'a, str> {
        for secret in self.0.iter().filter(|secret| secret.strength == Strength::Key) {
            text = replace_all(text, &|text, from| secret.find(text, from));
        }
        text
    }

    /// For an error or a recording. `is_refusal` says that the server refused the credentials.
    pub fn mask(&self, text: &str, is_refusal: bool) -> String {
        let mut text = Cow::Borrowed(text);
        for secret in &self.0 {
            text = replace_all(text, &|text, from| secret.find_quoted(text, from, is_refusal));
        }
        text.into_owned()
    }

    /// As `mask`, for a text from code that may hold credentials of its own, which only their shape gives away.
    pub fn mask_foreign(&self, text: &str, is_refusal: bool) -> String {
        // Where a credential is known, a long id is more likely to be a request's than a second key.
        let guesses = self.0.is_empty();
        replace_all(self.mask(text, is_refusal).into(), &|text, from| shapes::find(text, from, guesses))
            .into()
    }

    /// For a text that was cut off, perhaps within a secret. Gives it without the start of that secret.
    pub fn before_cut<'a>(&self, text: &'a str) -> &'a str {
        let start = self.0.iter().filter_map(|secret| secret.find_cut(text)).min();
        start.and_then(|start| text.get(..start)).unwrap_or(text)
    }

    /// Every error of a request passes through here.
    pub fn redact(&self, error: Error) -> Error {
        let masked = self.mask(error.message(), error.code() == Code::Auth);
        // So long a message may have been cut on its way, and masking can bring its end into view.
        let is_long = error.message().len() > LONGEST_MESSAGE;
        let message = clipped(if is_long { self.before_cut(&masked) } else { &masked }, LONGEST_MESSAGE);
        if self.are_in(error.message()) { error.without_cause() } else { error }.with_message(message)
    }

    fn insert(&mut self, secret: Option<Secret>) {
        if let Some(secret) = secret.filter(|secret| !self.0.contains(secret)) {
            let index = self.0.partition_point(|other| other.length() >= secret.length());
            self.0.insert(index, secret);
        }
    }
}

/// `find` gives the next range to hide, at or after a position.
fn replace_all<'a>(text: Cow<'a, str>, find: &dyn Fn(&str, usize) -> Option<Range<usize>>) -> Cow<'a, str> {
    let (mut masked, mut done) = (String::new(), 0);
    while let Some(found) = find(&text, done) {
        masked.push_str(text.get(done..found.start).unwrap_or_default());
        masked.push_str(MASK);
        done = found.end;
    }
    if done == 0 {
        return text;
    }
    masked.push_str(text.get(done..).unwrap_or_default());
    Cow::Owned(masked)
}
