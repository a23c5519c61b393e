//! The masker, for the requests that JavaScript makes or sees by itself.

use wasm_bindgen::prelude::*;

use crate::json::Document;
use crate::tool;
use crate::wire::Secrets;

/// `about` is `{ url, headers, status?, isCut?, isForeign? }`, with the headers as a list of pairs.
#[wasm_bindgen]
pub fn mask(text: &str, about: &str) -> String {
    let document = Document::trusted(about);
    let about = document.root();
    let mut headers = Vec::new();
    for header in about.get("headers").items() {
        let mut pair = header.items().map(|item| item.text().into_owned());
        headers.extend(pair.next().zip(pair.next()));
    }
    let secrets = Secrets::of_request(&about.get("url").text(), &headers);
    let text = if about.get("isCut").is_true() { secrets.before_cut(text) } else { text };
    let is_refusal = matches!(about.get("status").count(), Some(401 | 403));
    if about.get("isForeign").is_true() {
        secrets.mask_foreign(text, is_refusal)
    } else {
        secrets.mask(text, is_refusal)
    }
}

/// As much of a tool's error result as a remote client may read.
#[wasm_bindgen(js_name = errorForClient)]
pub fn error_for_client(text: &str) -> String {
    tool::error_for_client(text)
}
