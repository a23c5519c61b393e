//! What a model is told of a tool. It is encoded once, and every request shares those bytes.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use crate::json::{self, Raw, Writer, extend_fingerprint};
use crate::message::estimate_text;

/// What a model is told of a tool.
pub struct ToolDescription {
    /// What the model calls it by.
    pub name: String,
    /// What it does, and when to use it.
    pub description: Rc<str>,
    /// The JSON Schema of its arguments.
    pub parameters: Rc<str>,
    tokens: OnceCell<u64>,
    /// The latest encoding only, since Wasm memory never shrinks.
    encoded: RefCell<Option<Rc<EncodedTool>>>,
}

/// A tool in the form of one protocol.
pub struct EncodedTool {
    form: &'static str,
    text: Rc<str>,
    /// What `extend_fingerprint` was last given, and what it gave.
    fingerprints: Cell<Option<(u64, u64)>>,
}

impl ToolDescription {
    pub(crate) fn new(name: String, description: Rc<str>, parameters: Rc<str>) -> Self {
        Self { name, description, parameters, tokens: OnceCell::new(), encoded: RefCell::new(None) }
    }

    /// The JSON object whose members `write` writes. `form` is the cache's key, so each `write` needs its own.
    pub(crate) fn encoded(&self, form: &'static str, write: fn(&Self, &mut Writer)) -> Rc<EncodedTool> {
        let mut cache = self.encoded.borrow_mut();
        if let Some(known) = &*cache
            && known.form == form
        {
            return known.clone();
        }
        let text = json::object(|out| write(self, out)).into();
        cache.insert(Rc::new(EncodedTool { form, text, fingerprints: Cell::new(None) })).clone()
    }

    /// Each protocol has its own key for the schema.
    pub(crate) fn write_fields(&self, schema_key: &str, out: &mut Writer) {
        out.field("name", &self.name)
            .field("description", &*self.description)
            .field(schema_key, Raw(&self.parameters));
    }

    pub(super) fn estimate_tokens(&self) -> u64 {
        *self.tokens.get_or_init(|| estimate_text(&self.description) + estimate_text(&self.parameters))
    }
}

impl EncodedTool {
    pub fn text(&self) -> Rc<str> {
        self.text.clone()
    }

    /// Extends `start` by the text. An agent's requests all pass the same `start`, so the text is read once.
    pub fn extend_fingerprint(&self, start: u64) -> u64 {
        let end = match self.fingerprints.get() {
            Some((known_start, end)) if known_start == start => end,
            _ => extend_fingerprint(start, self.text.as_bytes()),
        };
        self.fingerprints.set(Some((start, end)));
        end
    }
}
