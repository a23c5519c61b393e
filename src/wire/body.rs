//! Builds a request's body from pieces, most of which were encoded for an earlier request.

use std::rc::Rc;

use super::Endpoint;
use crate::context::fresh_call_id;
use crate::json::{self, fingerprint};
use crate::tool::is_legal_name;

pub type Pieces = Vec<Rc<str>>;

/// An object whose last member is the list of messages.
pub struct Body {
    pieces: Pieces,
    comma: Rc<str>,
    needs_comma: bool,
}

impl Body {
    /// `settings` is a JSON object, to which the caller's vendor options are added.
    pub fn new(endpoint: &Endpoint, settings: String, list: &str) -> Self {
        let mut start = json::merged(&settings, &endpoint.extra_body);
        start.pop();
        let comma = if start == "{" { "" } else { "," };
        let start = format!("{start}{comma}\"{list}\":[");
        Self { pieces: vec![start.into()], comma: ",".into(), needs_comma: false }
    }

    /// Adds values to the list that is open. An empty piece holds none.
    pub fn push(&mut self, values: Rc<str>) {
        if values.is_empty() {
            return;
        }
        if self.needs_comma {
            self.pieces.push(self.comma.clone());
        }
        self.pieces.push(values);
        self.needs_comma = true;
    }

    pub fn finish(mut self) -> Pieces {
        self.pieces.push("]}".into());
        self.pieces
    }
}

/// The id as it is, or, where the provider would refuse it, one made from it. A call and its result get the
/// same, in every request.
pub fn legal_id(id: &str, is_legal: bool) -> String {
    if is_legal { id.to_owned() } else { fresh_call_id(fingerprint(0, id.as_bytes())) }
}

/// A model can call a tool by any name, or none. The history keeps it, but a provider would refuse it.
pub fn legal_name(name: &str) -> &str {
    if is_legal_name(name) { name } else { "invalid_tool_name" }
}
