//! The order of a reply's blocks, for the protocols that want it echoed as it came.
//!
//! A message holds its text and its calls apart. Its native data lists how they were interleaved with
//! signed or server-side blocks, and what was attached to each: `{"text": length, "with": {…}}`,
//! `{"call": true, "with": {…}}` or `{"block": {…}}`.

use crate::json::{self, Document, Json, Raw, Writer};
use crate::message::{Assistant, ToolCall};

#[derive(Default)]
pub struct Layout {
    slots: Vec<Slot>,
    text_end: usize,
}

/// Each `with` holds members to be sent beside the text or the call, and is empty if there are none.
enum Slot {
    Text { length: usize, with: String },
    Call { with: String },
    Block(String),
}

pub enum Piece<'a> {
    Text(&'a str, Json<'a>),
    Call(&'a ToolCall, Json<'a>),
    Block(Json<'a>),
}

impl Layout {
    /// Notes the text that the draft gained, up to its new length `end`.
    pub fn text(&mut self, end: usize, with: String) {
        let added = end - std::mem::replace(&mut self.text_end, end);
        match self.slots.last_mut() {
            Some(Slot::Text { length, with: earlier }) if earlier.is_empty() && with.is_empty() => {
                *length += added
            }
            _ if added == 0 && with.is_empty() => {}
            _ => self.slots.push(Slot::Text { length: added, with }),
        }
    }

    pub fn call(&mut self, with: String) {
        self.slots.push(Slot::Call { with });
    }

    pub fn block(&mut self, json: String) {
        self.slots.push(Slot::Block(json));
    }

    /// `None` if the message says it all. `prefix` is the hash of what the reply followed, where that counts.
    pub fn to_native(&self, prefix: Option<String>) -> Option<String> {
        let is_plain =
            |slot: &Slot| matches!(slot, Slot::Text { with, .. } | Slot::Call { with } if with.is_empty());
        let write = |out: &mut Writer| {
            out.field("prefix", prefix).key("layout");
            out.array(|out| self.slots.iter().for_each(|slot| out.object(|out| slot.write(out))));
        };
        (!self.slots.iter().all(is_plain)).then(|| json::object(write))
    }
}

impl Slot {
    fn write(&self, out: &mut Writer) {
        let (out, with) = match self {
            Self::Text { length, with } => (out.field("text", *length as u64), with),
            Self::Call { with } => (out.field("call", true), with),
            Self::Block(block) => return out.key("block").raw(block),
        };
        out.field("with", (!with.is_empty()).then_some(Raw(with)));
    }
}

/// The named members of `source` that are set, as an object. Empty if there are none.
pub fn pick(source: Json, keys: &[&str]) -> String {
    if !keys.iter().any(|key| source.get(key).is_set()) {
        return String::new();
    }
    json::object(|out| {
        for key in keys {
            out.field(key, source.get(key));
        }
    })
}

/// Visits a message's pieces in order. All of its text and calls are visited, whatever the layout says: it
/// may be another issuer's, or the caller may have edited the message.
pub fn replay(assistant: &Assistant, issuer: &str, visit: &mut dyn FnMut(Piece)) {
    let document = Document::trusted(assistant.native_for(issuer));
    let mut text = assistant.text.as_str();
    let mut calls = assistant.calls.iter();
    for slot in document.root().get("layout").items() {
        let with = slot.get("with");
        if let Some(length) = slot.get("text").count() {
            let (piece, rest) = text.split_at_checked(length as usize).unwrap_or((text, ""));
            visit(Piece::Text(piece, with));
            text = rest;
        } else if slot.get("block").is_set() {
            visit(Piece::Block(slot.get("block")));
        } else if let Some(call) = calls.next() {
            visit(Piece::Call(call, with));
        }
    }
    if !text.is_empty() {
        visit(Piece::Text(text, Json::default()));
    }
    calls.for_each(|call| visit(Piece::Call(call, Json::default())));
}
