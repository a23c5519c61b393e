//! A schema that passes its check gives verdicts that hang together, and can be shown to any provider.
//!
//! The input's first line is the schema, and each further line a value.

use agentfold::internals::json::schema::{Patterns, check, find_inexact, validate};
use agentfold::internals::json::{Document, Json, Kind, Path, Writer};
use agentfold::internals::wire::ChatRequest;

use super::requests::assert_sendable;

/// The real engine is the host's.
pub struct Substrings;

impl Patterns for Substrings {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        (pattern != "(").then(|| text.contains(pattern))
    }
}

pub fn schemas(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.lines();
    let document = Document::trusted(lines.next().unwrap_or_default());
    let schema = document.root();
    if check(schema, &Path::Root("schema"), &Substrings).is_err() {
        return false;
    }
    let mut request = ChatRequest::default();
    request.output_schema = Some(schema.to_json().into());
    assert_sendable(&request);
    for value in lines.filter_map(|line| Document::parse(line).ok()) {
        if find_inexact(value.root(), &Path::Root("value")).is_none() {
            check_verdicts(schema, value.root());
        }
    }
    true
}

fn check_verdicts(schema: Json, value: Json) {
    let Some(is_valid) = verdict(schema.raw(), value.raw()) else { return };
    let mut reordered = Writer::default();
    reverse_keys(value, &mut reordered);
    assert_ne!(verdict(schema.raw(), reordered.text()), Some(!is_valid), "the order of keys counted");
    assert_ne!(verdict(&format!(r#"{{"const":{}}}"#, value.raw()), reordered.text()), Some(false));
    let twice = format!("[{},{}]", value.raw(), reordered.text());
    assert_ne!(verdict(r#"{"uniqueItems":true}"#, &twice), Some(true));

    // Within another schema, a reference would lead elsewhere.
    let schema = schema.raw();
    if !schema.contains("$ref") {
        assert_ne!(verdict(&format!(r#"{{"not":{schema}}}"#), value.raw()), Some(is_valid));
        assert_ne!(verdict(&format!(r#"{{"anyOf":[false,{schema}]}}"#), value.raw()), Some(!is_valid));
        assert_ne!(verdict(&format!(r#"{{"oneOf":[{schema},{schema}]}}"#), value.raw()), Some(true));
    }
}

/// `None` past a limit.
fn verdict(schema: &str, value: &str) -> Option<bool> {
    let (schema, value) = (Document::parse(schema).ok()?, Document::parse(value).ok()?);
    let problems = validate(schema.root(), value.root(), "value", &Substrings);
    (!problems.concat().starts_with("value: too complex")).then_some(problems.is_empty())
}

fn reverse_keys(value: Json, out: &mut Writer) {
    match value.kind() {
        Kind::Object => out.object(|out| {
            for (key, member) in value.members().collect::<Vec<_>>().into_iter().rev() {
                reverse_keys(member, out.key(&key.text()));
            }
        }),
        Kind::Array => out.array(|out| value.items().for_each(|item| reverse_keys(item, out))),
        _ => out.value(value),
    }
}
