//! Follows a `$ref` within its own document.

use crate::json::{Json, Kind, MAX_DEPTH, Positions, fingerprint};
use crate::substring;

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
            _ => target.get(&substring::replace(&substring::replace(step, "~1", "/"), "~0", "~")),
        };
    }
    matches!(target.kind(), Kind::Object | Kind::Boolean).then_some(target)
}

fn percent_decode(text: &str) -> Option<String> {
    String::from_utf8(percent_encoding::percent_decode_str(text).collect()).ok()
}

/// What tells a subschema from all others in its document.
pub fn place(schema: Json) -> u64 {
    fingerprint(0, &schema.raw().as_ptr().addr().to_le_bytes())
}

/// Follows the schemas that apply to one and the same value, which must come to an end.
pub struct Chains<'a> {
    root: Json<'a>,
    /// By place, the length of the longest chain from there, or 0 while that is being followed.
    lengths: Positions,
    depth: usize,
}

impl<'a> Chains<'a> {
    pub fn new(root: Json<'a>) -> Self {
        Self { root, lengths: Positions::default(), depth: 0 }
    }

    /// Gives the length of the longest chain from `schema`, or what is wrong with it.
    pub fn follow(&mut self, schema: Json) -> Result<usize, String> {
        let known = self.lengths.get(place(schema));
        if self.depth + known.unwrap_or(1) > MAX_DEPTH {
            return Err(format!("leads through over {MAX_DEPTH} schemas for one value"));
        }
        match known {
            Some(0) => return Err("refers to itself without end".to_owned()),
            Some(length) => return Ok(length),
            None => self.lengths.insert(place(schema), 0),
        };
        self.depth += 1;
        let mut longest = 0;
        for next in applied_by(self.root, schema) {
            longest = longest.max(self.follow(next)?);
        }
        self.depth -= 1;
        self.lengths.insert(place(schema), longest + 1);
        Ok(longest + 1)
    }
}

/// The schemas that `schema` applies to its own value.
fn applied_by<'a>(root: Json<'a>, schema: Json<'a>) -> Vec<Json<'a>> {
    let mut applied = Vec::new();
    for (key, value) in schema.members() {
        match &*key.text() {
            "$ref" => applied.push(resolve(root, &value.text()).unwrap_or_default()),
            "allOf" | "anyOf" | "oneOf" => value.items().for_each(|item| applied.push(item)),
            "not" | "if" | "then" | "else" => applied.push(value),
            "dependencies" | "dependentSchemas" => value.members().for_each(|(_, it)| applied.push(it)),
            _ => {}
        }
    }
    applied
}
