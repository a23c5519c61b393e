//! What the Wasm module exports, and what it imports from JavaScript. A failure is thrown as the JSON of its error.

mod context;
mod define;
mod driver;
mod excerpt;
mod mask;
mod run;
mod timers;
mod transcript;

#[cfg(feature = "internals")]
pub use {context::CoreContext, define::define_tool, define::list_models, run::CoreRun};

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
