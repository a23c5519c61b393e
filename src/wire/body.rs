//! Builds a request's body from pieces, most of which were encoded for an earlier request.

use std::rc::Rc;

use base64ct::{Base64, Encoding};

use super::{ChatRequest, Endpoint};
use crate::history::fresh_call_id;
use crate::json::{self, Pieces, fingerprint};
use crate::message::Content;

/// The list of messages, which is the body's last member.
pub struct RequestBody {
    pieces: Vec<Rc<str>>,
    /// What opened the turn that is being filled.
    turn: Option<Rc<str>>,
}

impl RequestBody {
    pub fn new(request: &ChatRequest) -> Self {
        // With room for what closes it.
        Self { pieces: Vec::with_capacity(request.messages.len() + 1), turn: None }
    }

    /// Adds values to the list. An empty piece holds none.
    pub fn push(&mut self, values: Rc<str>) {
        if !values.is_empty() {
            self.pieces.push(values);
        }
    }

    /// Adds blocks to a turn, for protocols in which neighbouring messages share one. `opening` is the turn's
    /// JSON up to its list of blocks. Passing the very same `Rc` again continues that turn.
    pub fn push_to_turn(&mut self, opening: &Rc<str>, blocks: Rc<str>) {
        if blocks.is_empty() {
            return;
        }
        if self.turn.as_ref().is_some_and(|turn| Rc::ptr_eq(turn, opening)) {
            return self.push(blocks);
        }
        if self.turn.replace(opening.clone()).is_some() {
            self.pieces.push("]}".into());
        }
        self.pieces.push(opening.clone());
        self.pieces.push(blocks);
    }

    /// `settings` is a JSON object, to which the caller's vendor options and the list are added.
    pub fn finish(mut self, endpoint: &Endpoint, settings: String, list: &str) -> Pieces {
        // The settings hold the tools, which can be megabytes, so they are copied only to be changed.
        let extra = &endpoint.extra_body;
        let mut start = if extra.is_empty() { settings } else { json::merged(&settings, extra) };
        start.pop();
        let comma = if start == "{" { "" } else { "," };
        start.extend([comma, "\"", list, "\":["]);
        self.pieces.push(if self.turn.is_some() { "]}]}" } else { "]}" }.into());
        Pieces::new(start, self.pieces)
    }
}

/// The id as it is, or, where the provider would refuse it, one made from it. A call and its result get the
/// same, in every request.
pub fn legal_id(id: &str, is_legal: bool) -> String {
    if is_legal { id.to_owned() } else { fresh_call_id(fingerprint(0, id.as_bytes())) }
}

/// As [`legal_id`], for the providers that take up to 64 letters, digits, `_` and `-`.
pub fn plain_id(id: &str) -> String {
    legal_id(
        id,
        id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')),
    )
}

/// The names of tools that every provider accepts.
pub fn is_legal_name(name: &str) -> bool {
    name.len() <= 64
        && name.bytes().next().is_some_and(|first| first.is_ascii_alphabetic() || first == b'_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

/// A model can call a tool by any name, or none. The history keeps it, but a provider would refuse it.
pub fn legal_name(name: &str) -> &str {
    if is_legal_name(name) { name } else { "invalid_tool_name" }
}

pub fn is_blank(content: &Content) -> bool {
    content.media().next().is_none() && content.text().trim_ascii().is_empty()
}

/// What a text file says, for the protocols that take no such file.
pub fn text_of(base64: &str) -> String {
    String::from_utf8_lossy(&Base64::decode_vec(base64).unwrap_or_default()).into_owned()
}
