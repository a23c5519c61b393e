//! A context, as `AgentContext` holds it.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::driver::idle_host;
use super::transcript::write_transcript;
use crate::error::{Code, Result};
use crate::history::{EntryId, History, Lane, SharedHistory};
use crate::json::{self, Writer};
use crate::message::MessageJson;
use crate::read;

#[wasm_bindgen]
#[derive(Default)]
pub struct CoreContext(SharedHistory);

impl CoreContext {
    pub(super) fn history(&self) -> &SharedHistory {
        &self.0
    }
}

impl From<History> for CoreContext {
    fn from(context: History) -> Self {
        Self(Rc::new(RefCell::new(context)))
    }
}

#[wasm_bindgen]
impl CoreContext {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Bytes, because they cross faster than a string and are all that a parked context needs.
    pub fn load(json: &[u8]) -> Result<Self> {
        History::from_json(&String::from_utf8_lossy(json)).map(Self::from)
    }

    pub fn dump(&self) -> Vec<u8> {
        self.0.borrow().to_json().into_bytes()
    }

    #[wasm_bindgen(js_name = hasStandIns)]
    pub fn has_stand_ins(&self) -> bool {
        self.0.borrow().lineage().any(|entry| entry.shown().is_some_and(|message| message.has_stand_in()))
    }

    pub fn fork(&self) -> Self {
        self.0.borrow().fork().into()
    }

    pub fn add(&self, message: &str) -> Result<()> {
        let MessageJson(message) = read::from_text(message, "message", Code::InvalidInput)?;
        self.0.borrow_mut().add(vec![message], &idle_host())
    }

    #[wasm_bindgen(js_name = addAll)]
    pub fn add_all(&self, json: String) -> Result<()> {
        let messages = MessageJson::into_messages(read::from_text(&json, "messages", Code::InvalidInput)?);
        // Wasm memory never shrinks, so the entries should take the room that this had.
        drop(json);
        self.0.borrow_mut().add(messages, &idle_host())
    }

    pub fn restore(&self, id: &str) -> Result<()> {
        self.0.borrow_mut().restore(id)
    }

    #[wasm_bindgen(js_name = hasEntry)]
    pub fn has_entry(&self, id: &str) -> bool {
        EntryId::parse(id).is_some_and(|id| self.0.borrow().entry_with(id).is_some())
    }

    pub fn merge(&self, other: &Self) -> Result<()> {
        let other = other.0.borrow().fork();
        self.0.borrow_mut().merge(&other, &idle_host())
    }

    #[wasm_bindgen(js_name = loadRecord)]
    pub fn load_record(&self, record: &str) -> Result<()> {
        self.0.borrow_mut().load_record(record)
    }

    pub fn pending(&self) -> String {
        let pending: Vec<_> = self.0.borrow().pending().into_iter().map(|(_, pending)| pending).collect();
        json::encode(pending.as_slice())
    }

    pub fn interrupted(&self) -> bool {
        self.0.borrow().is_interrupted()
    }

    pub fn ending(&self) -> String {
        json::encode(self.0.borrow().branch().progress().ending)
    }

    /// How many entries the tree has.
    pub fn length(&self) -> usize {
        self.0.borrow().next_position()
    }

    pub fn replay(&self, start: usize, end: usize) -> String {
        json::encode(self.0.borrow().replay(start, end).as_slice())
    }

    pub fn tips(&self) -> String {
        json::encode(self.0.borrow().tips().as_slice())
    }

    pub fn nodes(&self) -> String {
        let mut out = Writer::default();
        self.0.borrow().write_nodes(&mut out);
        out.finish()
    }

    pub fn unfold(&self, id: &str) -> Result<String> {
        Ok(json::encode(self.0.borrow().unfold(id)?.as_slice()))
    }

    pub fn head(&self) -> String {
        self.0.borrow().head_id()
    }

    pub fn messages(&self) -> String {
        json::encode(self.0.borrow().branch().messages().as_slice())
    }

    pub fn transcript(&self, is_outline: bool) -> String {
        write_transcript(&self.0.borrow(), is_outline)
    }

    #[wasm_bindgen(js_name = ensureWhole)]
    pub fn ensure_whole(&self) -> Result<()> {
        self.0.borrow().ensure_whole()
    }

    pub fn usage(&self) -> String {
        json::encode(self.0.borrow().spending(&Lane::default(), 0).reported)
    }

    pub fn scopes(&self) -> String {
        json::encode(self.0.borrow().branch().scopes())
    }
}
