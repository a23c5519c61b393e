//! Equality by value: `1.0` is `1`, and the order of keys does not count.

use crate::json::{Json, Kind, Positions, fingerprint};

pub fn equal(left: Json, right: Json) -> bool {
    if left.kind() != right.kind() {
        return false;
    }
    match left.kind() {
        Kind::Number => left.decimal() == right.decimal(),
        Kind::String => left.text() == right.text(),
        Kind::Array => {
            left.items().count() == right.items().count()
                && left.items().zip(right.items()).all(|(left, right)| equal(left, right))
        }
        Kind::Object => left.members().count() == right.members().count() && has_members(right, left),
        _ => left.raw() == right.raw(),
    }
}

/// Whether `object` has each member of `wanted`, in time linear in their sizes.
fn has_members(object: Json, wanted: Json) -> bool {
    let members: Vec<_> = object.members().collect();
    let mut positions = Positions::default();
    for (position, (key, _)) in members.iter().enumerate() {
        positions.insert(hash(*key), position);
    }
    wanted.members().all(|(key, value)| {
        let found = positions.get(hash(key)).and_then(|position| members.get(position));
        found.is_some_and(|&(other_key, other)| equal(key, other_key) && equal(value, other))
    })
}

/// The first value that equals an earlier one, in linear time.
pub fn find_repeat<'a>(values: &mut dyn Iterator<Item = Json<'a>>) -> Option<Json<'a>> {
    let mut hashes = Positions::default();
    let mut earlier = Vec::new();
    for value in values {
        if hashes.insert(hash(value), earlier.len()).is_some()
            && earlier.iter().any(|&other| equal(other, value))
        {
            return Some(value);
        }
        earlier.push(value);
    }
    None
}

fn hash(value: Json) -> u64 {
    let kind = value.kind() as u64;
    let join = |first, second: u64| fingerprint(first, &second.to_le_bytes());
    match value.kind() {
        Kind::Number => value.decimal().unwrap_or_default().fingerprint(),
        Kind::String => fingerprint(kind, value.text().as_bytes()),
        Kind::Array => value.items().map(hash).fold(kind, join),
        Kind::Object => {
            let members = value.members().map(|(key, value)| join(hash(key), hash(value)));
            members.fold(kind, u64::wrapping_add)
        }
        _ => fingerprint(kind, value.raw().as_bytes()),
    }
}
