//! Lays one value over another, as a caller's vendor options over a request.

use super::parse::Document;
use super::value::{Json, Kind};
use super::write::Writer;

/// Objects merge key by key, `null` removes a key, and arrays are joined, so that a vendor's own tools
/// stand beside the agent's. Anything else in `patch` replaces what `base` has. An empty one changes nothing.
pub fn merged(base: &str, patch: &str) -> String {
    if patch.is_empty() {
        return base.to_owned();
    }
    let mut out = Writer::default();
    merge(Document::trusted(base).root(), Document::trusted(patch).root(), &mut out);
    out.finish()
}

fn merge(base: Json, patch: Json, out: &mut Writer) {
    match (base.kind(), patch.kind()) {
        (_, Kind::Absent) => out.value(base),
        (Kind::Object, Kind::Object) => out.object(|out| merge_members(base, patch, out)),
        (Kind::Array, Kind::Array) => out.array(|out| {
            base.items().for_each(|item| out.value(item));
            patch.items().for_each(|item| out.value(item));
        }),
        _ => out.value(patch),
    }
}

fn merge_members(base: Json, patch: Json, out: &mut Writer) {
    for (key, value) in base.members() {
        let change = patch.get(&key.text());
        if change.kind() != Kind::Null {
            merge(value, change, out.key(&key.text()));
        }
    }
    for (key, value) in patch.members() {
        if base.get(&key.text()).kind() == Kind::Absent {
            out.field(&key.text(), value);
        }
    }
}
