//! Reads a part of a stored log. JavaScript fetches each record that is asked for.

use wasm_bindgen::prelude::*;

use super::context::CoreContext;
use crate::error::Result;
use crate::history::{ExcerptReader, Extent};

#[wasm_bindgen]
pub struct CoreExcerpt(ExcerptReader);

#[wasm_bindgen]
impl CoreExcerpt {
    /// With `turns` above 0 it is a page of that many, and otherwise what a run needs.
    #[wasm_bindgen(constructor)]
    pub fn new(length: usize, turns: usize, head: Option<String>) -> Result<Self> {
        let extent = if turns > 0 { Extent::Page(turns) } else { Extent::Run };
        ExcerptReader::new(length, extent, head.as_deref()).map(Self)
    }

    /// It is negative once there are enough records.
    #[wasm_bindgen(js_name = nextPosition)]
    pub fn next_position(&self) -> i32 {
        self.0.next_position().map_or(-1, |position| position as i32)
    }

    /// Gives the bytes that are held so far.
    pub fn add(&mut self, record: &str) -> Result<usize> {
        self.0.add(record).map(|()| self.0.size())
    }

    pub fn finish(&mut self) -> Result<CoreContext> {
        self.0.finish().map(CoreContext::from)
    }
}
