//! The binding to JavaScript. Values cross as JSON text, and a failure is thrown as the JSON of its error.

mod batch;
mod context;
mod define;
mod host;
mod mask;
mod platform;
mod run;

pub use context::CoreContext;
pub use define::{check_program, define_tool, list_models};
pub use run::CoreRun;

use wasm_bindgen::JsValue;

use crate::error::Error;
use crate::json;

/// Smaller and faster than the standard library's allocator for Wasm.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        json::encode(&error).into()
    }
}
