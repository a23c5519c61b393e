//! What a model is told of a tool. It is encoded once, and every request shares those bytes.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::compat::Schemas;
use super::schema;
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
    /// Whether the model should be allowed to write only arguments that match that schema.
    pub is_strict: bool,
    tokens: OnceCell<u64>,
    fitted: RefCell<Option<Fitted>>,
    /// The latest encoding only, since Wasm memory never shrinks.
    encoded: RefCell<Option<Rc<EncodedTool>>>,
}

/// What [`ToolDescription::fitted`] was last asked, and what it gave.
struct Fitted {
    key: (Schemas, bool),
    /// `None` if the tool needs no change.
    tool: Option<Rc<ToolDescription>>,
}

/// A tool in the form of one protocol.
pub struct EncodedTool {
    form: &'static str,
    text: Rc<str>,
    /// What `extend_fingerprint` was last given, and what it gave.
    fingerprints: Cell<Option<(u64, u64)>>,
}

impl ToolDescription {
    pub(crate) fn new(name: String, description: Rc<str>, parameters: Rc<str>, is_strict: bool) -> Self {
        let (tokens, fitted, encoded) = Default::default();
        Self { name, description, parameters, is_strict, tokens, fitted, encoded }
    }

    /// The tool with its schema in a vendor's dialect. It stays strict only if the vendor can enforce that schema.
    pub(super) fn fitted(self: &Rc<Self>, dialect: Schemas, allows_strict: bool) -> Rc<Self> {
        let key = (dialect, allows_strict && self.is_strict);
        let mut cache = self.fitted.borrow_mut();
        cache.take_if(|known| known.key != key);
        let known = cache.get_or_insert_with(|| Fitted { key, tool: self.changed(key.0, key.1) });
        known.tool.as_ref().unwrap_or(self).clone()
    }

    fn changed(&self, dialect: Schemas, wants_strict: bool) -> Option<Rc<Self>> {
        let loose = schema::for_tool(&self.parameters, dialect);
        let strict = if wants_strict { schema::enforceable(&loose, dialect) } else { None };
        let (is_strict, parameters) = (strict.is_some(), strict.unwrap_or(loose));
        (is_strict != self.is_strict || *parameters != *self.parameters).then(|| {
            Rc::new(Self::new(self.name.clone(), self.description.clone(), parameters.into(), is_strict))
        })
    }

    /// The JSON object whose members `write` writes. `form` is the cache's key, so each `write` needs its own.
    pub(crate) fn encoded(&self, form: &'static str, write: &dyn Fn(&Self, &mut Writer)) -> Rc<EncodedTool> {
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
        self.write_without_strict(schema_key, out);
        out.field("strict", self.is_strict.then_some(true));
    }

    pub(super) fn write_without_strict(&self, schema_key: &str, out: &mut Writer) {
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
