//! What every JavaScript runtime provides. The npm binding and the web host both use it.
//!
//! It declares its imports itself, since js-sys leaves its closures and its executor in any binary that links it.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

use crate::host::Millis;
use crate::json::fingerprint;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Date, js_name = now)]
    fn date_now() -> f64;

    #[wasm_bindgen(js_namespace = Date, js_name = parse)]
    fn date_parse(text: &str) -> f64;

    #[wasm_bindgen(js_namespace = Math, js_name = random)]
    fn math_random() -> f64;

    #[wasm_bindgen(js_name = RegExp)]
    type Pattern;

    #[wasm_bindgen(constructor, catch, js_class = "RegExp")]
    fn new(source: &str, flags: &str) -> Result<Pattern, JsValue>;

    #[wasm_bindgen(method, catch, js_class = "RegExp")]
    fn test(this: &Pattern, text: &str) -> Result<bool, JsValue>;
}

thread_local! {
    static DRAWS: Cell<u64> = const { Cell::new(0) };
}

pub fn date() -> Millis {
    date_now() as Millis
}

pub fn parse_date(text: &str) -> Option<Millis> {
    Some(date_parse(text)).filter(|date| date.is_finite()).map(|date| date as Millis)
}

/// Ids must be distinct, not secret, and workerd refuses `crypto` outside a request. The counter keeps them distinct
/// in a test that pins `Math.random`.
pub fn random() -> u64 {
    fingerprint(DRAWS.replace(DRAWS.get() + 1), &math_random().to_le_bytes())
}

pub fn matches(pattern: &str, text: &str) -> Option<bool> {
    // Schemas mean Unicode mode, but many hold escapes such as `\-` that only the older mode allows.
    Pattern::new(pattern, "u").or_else(|_| Pattern::new(pattern, "")).ok()?.test(text).ok()
}
