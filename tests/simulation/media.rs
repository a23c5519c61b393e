//! Content with images and files, in each form that people give them.

use serde_json::{Value, json};

use crate::stage::Stage;
use crate::tally::Seen;

const EMPTY_FILES: [(&str, &str); 3] = [("url", "data:image/png;base64,"), ("data", ""), ("data", "==")];
const FILES: [(&str, &str); 4] = [
    ("data", "AQID"),
    ("data", "_-8\r\n"),
    ("url", "data:image/png;base64,AQI="),
    ("url", " https://files.test/a.png "),
];

/// Mostly the text alone, and sometimes parts: the text, and an image or a file.
pub fn content(stage: &Stage, text: String) -> Value {
    let (key, source) = match stage.fault(15, &[Seen::Media, Seen::EmptyFile]) {
        None => return text.into(),
        Some(Seen::Media) => *stage.pick(&FILES),
        Some(_) => *stage.pick(&EMPTY_FILES),
    };
    let kinds = [("image", "image/png"), ("file", "application/pdf"), ("file", "text/plain")];
    let (kind, media_type) = stage.pick(&kinds);
    json!([{ "type": "text", "text": text }, { "type": kind, "mediaType": media_type, key: source }])
}

/// The text of content as a record or a request holds it: a string, or parts of which the first is text.
pub fn text_of(content: &Value) -> &str {
    content.as_str().or(content[0]["text"].as_str()).unwrap_or_default()
}
