//! The order of a reply's blocks, for the protocols that want it echoed as it came.
//!
//! A message holds its text, its calls and its files apart. Its native data lists how they were interleaved with
//! signed or server-side blocks, and what was attached to each: `{"text": length, "with": {…}}`,
//! `{"call": true, "with": {…}}`, `{"file": true, "with": {…}}` or `{"block": {…}}`.

use super::Draft;
use crate::json::{self, Document, Json, Raw, Writer};
use crate::message::{Assistant, Media, ToolCall};

#[derive(Default)]
pub struct Layout {
    slots: Vec<Slot>,
    text_end: usize,
}

/// Each `with` holds members to be sent beside the text, the call or the file, and is empty if there are none.
enum Slot {
    Text { length: usize, with: String },
    Call { with: String },
    File { with: String },
    Block(String),
}

pub enum Piece<'a> {
    Text(&'a str, Json<'a>),
    Call(&'a ToolCall, Json<'a>),
    File(&'a Media, Json<'a>),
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

    pub fn file(&mut self, with: String) {
        self.slots.push(Slot::File { with });
    }

    /// Gives the block's place. An empty block only keeps a place, for what is not known yet.
    pub fn block(&mut self, json: String) -> usize {
        self.slots.push(Slot::Block(json));
        self.slots.len() - 1
    }

    pub fn set_block(&mut self, place: usize, json: String) {
        self.set(place, Slot::Block(json));
    }

    /// As [`Layout::text`], at a place that was kept. No text may have been noted since.
    pub fn set_text(&mut self, place: usize, end: usize, with: String) {
        let length = end - std::mem::replace(&mut self.text_end, end);
        self.set(place, Slot::Text { length, with });
    }

    fn set(&mut self, place: usize, slot: Slot) {
        if let Some(known) = self.slots.get_mut(place) {
            *known = slot;
        }
    }

    /// The list of slots. `None` if the message says it all.
    pub fn to_json(&self, draft: &Draft) -> Option<String> {
        let (mut calls, mut is_plain) = (draft.calls().iter(), true);
        let mut out = Writer::default();
        out.array(|out| {
            for slot in &self.slots {
                is_plain &= match slot {
                    Slot::Call { .. } if calls.next().is_some_and(|call| call.is_joined) => continue,
                    Slot::Block(block) if block.is_empty() => continue,
                    Slot::Block(_) | Slot::File { .. } => false,
                    Slot::Text { with, .. } | Slot::Call { with } => with.is_empty(),
                };
                out.object(|out| slot.write(out));
            }
        });
        (!is_plain).then(|| out.finish())
    }

    pub fn to_native(&self, draft: &Draft) -> Option<String> {
        self.to_json(draft).map(|layout| format!(r#"{{"layout":{layout}}}"#))
    }
}

impl Slot {
    fn write(&self, out: &mut Writer) {
        let (out, with) = match self {
            Self::Text { length, with } => (out.field("text", *length as u64), with),
            Self::Call { with } => (out.field("call", true), with),
            Self::File { with } => (out.field("file", true), with),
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

/// The native data for a reply whose text was replaced by `text`. The new text is one piece, where the old text ended
/// or else before the calls. Citations go, since they belong to the old words and may quote them.
pub fn with_new_text(native: &str, text: &str) -> String {
    let document = Document::trusted(native);
    let slots: Vec<_> = document.root().get("layout").items().collect();
    if slots.is_empty() {
        return native.to_owned();
    }
    let before_calls = slots.iter().position(|slot| slot.get("call").is_set()).unwrap_or(slots.len());
    let last_text = slots.iter().rposition(|slot| slot.get("text").is_set());
    let with = last_text.and_then(|index| slots.get(index)).map(|slot| slot.get("with")).unwrap_or_default();
    let new = Slot::Text { length: text.len(), with: pick(with, &["phase", "thoughtSignature"]) };
    let (before, after) =
        slots.split_at_checked(before_calls.min(last_text.unwrap_or(usize::MAX))).unwrap_or_default();
    let write_others = |slots: &[Json], out: &mut Writer| {
        slots.iter().filter(|slot| !slot.get("text").is_set()).for_each(|slot| out.value(slot));
    };
    json::object(|out| {
        for (key, value) in document.root().members() {
            if !key.is("layout") {
                out.field(&key.text(), value);
                continue;
            }
            out.key("layout").array(|out| {
                write_others(before, out);
                if !text.is_empty() {
                    out.object(|out| new.write(out));
                }
                write_others(after, out);
            });
        }
    })
}

/// Whether [`replay`] visits the reply's files.
pub fn places_files(assistant: &Assistant, issuer: &str) -> bool {
    let document = Document::trusted(assistant.native_for(issuer));
    document.root().get("layout").items().any(|slot| slot.get("file").is_set())
}

/// Visits a message's pieces in order. All of its text and calls are visited, whatever the layout says: it
/// may be another issuer's, or the caller may have edited the message.
pub fn replay(assistant: &Assistant, issuer: &str, visit: &mut dyn FnMut(Piece)) {
    let document = Document::trusted(assistant.native_for(issuer));
    let mut text = assistant.text.as_str();
    let (mut calls, mut files) = (assistant.calls.iter(), assistant.files.iter());
    for slot in document.root().get("layout").items() {
        let with = slot.get("with");
        if let Some(length) = slot.get("text").count() {
            let (piece, rest) = text.split_at_checked(length as usize).unwrap_or((text, ""));
            visit(Piece::Text(piece, with));
            text = rest;
        } else if slot.get("block").is_set() {
            visit(Piece::Block(slot.get("block")));
        } else if slot.get("file").is_set() {
            let Some(file) = files.next() else { continue };
            visit(Piece::File(file, with));
        } else if let Some(call) = calls.next() {
            visit(Piece::Call(call, with));
        }
    }
    if !text.is_empty() {
        visit(Piece::Text(text, Json::default()));
    }
    calls.for_each(|call| visit(Piece::Call(call, Json::default())));
}
