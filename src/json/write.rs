//! Writes JSON text in place.

use std::borrow::Cow;

use super::string::escape;
use super::value::Json;

pub trait Encode {
    fn encode(&self, out: &mut Writer);

    /// Whether a field with this value is left out.
    fn is_absent(&self) -> bool {
        false
    }
}

/// Text that is JSON already.
pub struct Raw<'a>(pub &'a str);

/// Gives what leaves a field out if `list` is empty.
pub fn unless_empty<T>(list: &[T]) -> Option<&[T]> {
    (!list.is_empty()).then_some(list)
}

pub fn encode(value: impl Encode) -> String {
    let mut out = Writer::default();
    value.encode(&mut out);
    out.finish()
}

pub fn object(fields: impl FnOnce(&mut Writer)) -> String {
    let mut out = Writer::default();
    out.object(fields);
    out.finish()
}

/// Places commas itself. Values written at the top level form a list without its brackets.
#[derive(Default)]
pub struct Writer {
    text: String,
}

impl Writer {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes) }
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes);
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn clear(&mut self) {
        self.text.clear();
    }

    pub fn field(&mut self, key: &str, value: impl Encode) -> &mut Self {
        self.any_field(key, &value)
    }

    /// Apart from `field`, so that the binary holds this once and not once for each type.
    fn any_field(&mut self, key: &str, value: &dyn Encode) -> &mut Self {
        if !value.is_absent() {
            value.encode(self.key(key));
        }
        self
    }

    pub fn key(&mut self, key: &str) -> &mut Self {
        self.string(key);
        self.text.push(':');
        self
    }

    pub fn value(&mut self, value: impl Encode) {
        value.encode(self);
    }

    pub fn object(&mut self, fields: impl FnOnce(&mut Self)) {
        self.raw("{");
        fields(self);
        self.text.push('}');
    }

    pub fn array(&mut self, items: impl FnOnce(&mut Self)) {
        self.raw("[");
        items(self);
        self.text.push(']');
    }

    /// Adds the members of a JSON object, if `object` is one, to the object that is open.
    pub fn members_of(&mut self, object: &str) {
        let members = object.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map(str::trim_ascii);
        if let Some(members) = members.filter(|members| !members.is_empty()) {
            self.raw(members);
        }
    }

    pub fn raw(&mut self, json: &str) {
        if !matches!(self.text.as_bytes().last(), None | Some(b'{' | b'[' | b':')) {
            self.text.push(',');
        }
        self.text.push_str(json);
    }

    /// Writes a string whose contents are escaped already.
    pub(super) fn escaped(&mut self, contents: &str) {
        self.raw("\"");
        self.text.push_str(contents);
        self.text.push('"');
    }

    fn string(&mut self, text: &str) {
        self.raw("\"");
        escape(text, &mut self.text);
        self.text.push('"');
    }
}

impl Encode for str {
    fn encode(&self, out: &mut Writer) {
        out.string(self);
    }
}

impl Encode for String {
    fn encode(&self, out: &mut Writer) {
        out.string(self);
    }
}

impl Encode for Cow<'_, str> {
    fn encode(&self, out: &mut Writer) {
        out.string(self);
    }
}

impl Encode for bool {
    fn encode(&self, out: &mut Writer) {
        out.raw(if *self { "true" } else { "false" });
    }
}

impl Encode for u64 {
    fn encode(&self, out: &mut Writer) {
        out.raw(&self.to_string());
    }
}

impl Encode for Raw<'_> {
    fn encode(&self, out: &mut Writer) {
        out.raw(self.0);
    }
}

impl Encode for Json<'_> {
    fn encode(&self, out: &mut Writer) {
        out.raw(if self.is_set() { self.raw() } else { "null" });
    }

    fn is_absent(&self) -> bool {
        !self.is_set()
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, out: &mut Writer) {
        match self {
            Some(value) => value.encode(out),
            None => out.raw("null"),
        }
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

impl<T: Encode> Encode for [T] {
    fn encode(&self, out: &mut Writer) {
        out.array(|out| self.iter().for_each(|item| item.encode(out)));
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    fn encode(&self, out: &mut Writer) {
        T::encode(self, out);
    }

    fn is_absent(&self) -> bool {
        T::is_absent(self)
    }
}
