//! Follows a `$ref` within its own document.

use crate::json::{Json, Kind};

/// `None` unless `reference` is a JSON Pointer fragment that leads to a schema.
pub fn resolve<'a>(root: Json<'a>, reference: &str) -> Option<Json<'a>> {
    let pointer = percent_decode(reference.strip_prefix('#')?)?;
    let mut steps = pointer.split('/');
    if steps.next() != Some("") {
        return None;
    }
    let mut target = root;
    for step in steps {
        target = match target.kind() {
            Kind::Array => target.items().nth(step.parse().ok()?)?,
            _ => target.get(&step.replace("~1", "/").replace("~0", "~")),
        };
    }
    matches!(target.kind(), Kind::Object | Kind::Boolean).then_some(target)
}

fn percent_decode(text: &str) -> Option<String> {
    String::from_utf8(percent_encoding::percent_decode_str(text).collect()).ok()
}
