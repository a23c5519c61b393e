//! The parser agrees with serde_json, and a value that streams in any pieces grows into itself.

use agentfold::internals::json::{Document, Json, Kind, Partial, Writer};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::serde_value::to_value;
use super::series::assert_alike_in_series;
use super::{assert_json, chunks};

pub fn partial_json(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    assert_alike_in_series(&text);
    let (grown, is_whole) = grow(&text);
    let document = match Document::parse(&text) {
        Ok(document) => document,
        Err(error) => {
            assert!(serde_json::from_str::<Value>(&text).is_err(), "refused: {error}");
            return false;
        }
    };
    assert!(serde_json::from_str::<IgnoredAny>(&text).is_ok(), "accepted");
    let value = to_value(document.root());
    // It refuses half a surrogate pair, which `to_json` mends, and the deepest level that we take.
    match serde_json::from_str::<Value>(&document.root().to_json()) {
        Ok(theirs) if !text.contains("$serde_json") => assert_eq!(value, theirs),
        Ok(_) => {}
        Err(error) => assert!(error.to_string().contains("recursion") || text.contains("$serde_json")),
    }
    // A bare number or word never shows that it has ended.
    if matches!(document.root().kind(), Kind::Object | Kind::Array | Kind::String) {
        assert!(is_whole);
        assert_eq!(to_value(Document::trusted(&grown).root()), value);
    }
    true
}

/// Streams the text, and writes the JSON that the edits describe.
fn grow(mut text: &str) -> (String, bool) {
    let mut partial = Partial::default();
    let mut grown = Grown::default();
    for chunk in chunks(text.as_bytes()) {
        let end = (chunk.len()..text.len()).find(|&end| text.is_char_boundary(end));
        let (piece, rest) = text.split_at(end.unwrap_or(text.len()));
        let mut edits = Writer::default();
        edits.array(|edits| partial.push(piece, edits));
        assert_json(edits.text());
        grown.apply(Document::trusted(edits.text()).root());
        text = rest;
    }
    (grown.text, partial.is_whole())
}

#[derive(Default)]
struct Grown {
    text: String,
    closings: Vec<char>,
}

impl Grown {
    fn apply(&mut self, edits: Json) {
        let mut edits = edits.items();
        while let Some(edit) = edits.next() {
            match edit.raw() {
                "0" => self.text.clear(),
                "1" => self.put(edits.next().unwrap().raw(), edits.next().unwrap().raw()),
                "2" => {
                    assert!(self.text.ends_with('"'), "text was appended to no string");
                    self.text.insert_str(self.text.len() - 1, edits.next().unwrap().escaped());
                }
                _ => self.text.push(self.closings.pop().expect("nothing was open")),
            }
        }
    }

    fn put(&mut self, key: &str, value: &str) {
        if !self.text.is_empty() && !self.text.ends_with(['{', '[']) {
            self.text.push(',');
        }
        if self.closings.last() == Some(&'}') {
            self.text.push_str(&format!("{key}:"));
        }
        self.text.push_str(value);
        if matches!(value, "{}" | "[]") {
            self.closings.extend(self.text.pop());
        }
    }
}
