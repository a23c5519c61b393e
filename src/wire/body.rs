//! Builds a request's body from pieces, most of which were encoded for an earlier request.

use std::rc::Rc;

use base64ct::{Base64, Encoding};

use super::ChatRequest;
use crate::history::fresh_call_id;
use crate::json::{self, Document, Kind, Pieces, Raw, fingerprint};
use crate::message::Content;

/// The value of `tools` in a request's settings. [`RequestBody::finish`] fills the list under that key.
pub const TOOLS_GO_HERE: Raw = Raw("[]");

/// The body's two long lists: the tools, and the messages, which are its last member.
pub struct RequestBody {
    tools: Vec<Rc<str>>,
    provider_tools: Vec<Rc<str>>,
    pieces: Vec<Rc<str>>,
    /// What opened the turn that is being filled.
    turn: Option<Rc<str>>,
}

impl RequestBody {
    pub fn new(request: &ChatRequest) -> Self {
        let provider_tools = request.provider_tools.iter().map(|tool| tool.definition.clone()).collect();
        // With room for what closes it.
        Self {
            tools: Vec::new(),
            provider_tools,
            pieces: Vec::with_capacity(request.messages.len() + 1),
            turn: None,
        }
    }

    /// Adds a piece to the list of tools. It is sent only if the settings have `tools`, as [`TOOLS_GO_HERE`].
    /// The provider's own tools follow all such pieces.
    pub fn push_tool(&mut self, piece: Rc<str>) {
        self.tools.push(piece);
    }

    pub fn leave_out_provider_tools(&mut self) {
        self.provider_tools.clear();
    }

    /// Adds values to the list of messages. An empty piece holds none.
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

    /// `settings` is a JSON object, to which the caller's vendor options, `extra`, and the two lists are added.
    pub fn finish(mut self, extra: &str, settings: String, list: &str) -> Pieces {
        let mut start = if extra.is_empty() { settings } else { json::merged(&settings, extra) };
        self.tools.append(&mut self.provider_tools);
        let tools_offset = if self.tools.is_empty() { None } else { find_tools(&start) };
        start.pop();
        let comma = if start == "{" { "" } else { "," };
        start.extend([comma, "\"", list, "\":["]);
        self.pieces.push(if self.turn.is_some() { "]}]}" } else { "]}" }.into());
        let Some((before, after)) = tools_offset.and_then(|offset| start.split_at_checked(offset)) else {
            return Pieces::new(start, self.pieces);
        };
        self.tools.push(after.into());
        self.tools.append(&mut self.pieces);
        Pieces::new(before.to_owned(), self.tools)
    }
}

/// Where the agent's tools go, before any of the vendor's own. Vendor options may have taken the list away.
fn find_tools(settings: &str) -> Option<usize> {
    let document = Document::trusted(settings);
    let tools = document.root().get("tools");
    (tools.kind() == Kind::Array).then(|| tools.offset() + 1)
}

/// The id as it is, or, where the provider would refuse it, one made from it. A call and its result get the
/// same, in every request.
pub fn legal_id(id: &str, is_legal: bool) -> String {
    if is_legal { id.to_owned() } else { fresh_call_id(fingerprint(0, id.as_bytes())) }
}

/// As [`legal_id`], for the providers that take up to 64 letters, digits, `_` and `-`.
pub fn plain_id(id: &str) -> String {
    legal_id(id, is_plain(id))
}

/// The names of tools that every provider accepts.
pub fn is_legal_name(name: &str) -> bool {
    is_plain(name) && name.bytes().next().is_some_and(|first| first.is_ascii_alphabetic() || first == b'_')
}

fn is_plain(text: &str) -> bool {
    text.len() <= 64 && has_only_name_characters(text)
}

pub fn has_only_name_characters(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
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
