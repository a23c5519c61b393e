//! Finds what JavaScript would read as something other than what the model wrote.

use super::equality::find_repeat;
use crate::json::{Json, Kind, Path, clipped};

const LARGEST_EXACT_INTEGER: u64 = 1 << 53;
const MAX_MAGNITUDE: i64 = 308;
/// A double gives back any number with this many significant digits as it was written.
const SAFE_DIGITS: usize = 15;
/// Up to this many, comparing keys costs less than hashing them.
const FEW_KEYS: usize = 8;

/// A tool must get the very value that was validated: no rounded id, and no choice between two keys.
pub fn find_inexact(value: Json, path: &Path) -> Option<String> {
    match value.kind() {
        Kind::Number if would_round(value) => Some(format!(
            "{path}: JavaScript would round the number {}; send it as a string if the schema allows",
            clipped(value.raw(), 60)
        )),
        Kind::Array => {
            value.items().enumerate().find_map(|(index, item)| find_inexact(item, &Path::Index(path, index)))
        }
        Kind::Object => match repeated_key(value) {
            Some(key) => Some(format!("{path}: the key {} appears twice", clipped(key.raw(), 60))),
            None => value.members().find_map(|(key, item)| find_inexact(item, &Path::Key(path, &key.text()))),
        },
        _ => None,
    }
}

fn repeated_key(object: Json) -> Option<Json> {
    let keys = || object.members().map(|(key, _)| key);
    if keys().nth(FEW_KEYS).is_some() {
        return find_repeat(&mut keys());
    }
    // `get` finds the first member of a name.
    let is_later = |(key, value): &(Json, Json)| !std::ptr::eq(object.get(&key.text()).raw(), value.raw());
    object.members().find(is_later).map(|(key, _)| key)
}

fn would_round(value: Json) -> bool {
    let text = value.raw().trim_start_matches('-');
    // With an exponent it is a measurement, whose last digits nobody counts on.
    let is_spelled_out = !text.bytes().any(|byte| byte.eq_ignore_ascii_case(&b'e'));
    if is_spelled_out && text.len() <= SAFE_DIGITS {
        return false;
    }
    let number = value.decimal().unwrap_or_default();
    let whole = text.split('.').next().unwrap_or_default();
    let is_large = !whole.parse().is_ok_and(|whole: u64| whole <= LARGEST_EXACT_INTEGER);
    number.magnitude() > MAX_MAGNITUDE
        || (is_spelled_out && is_large && whole.trim_end_matches('0').len() > SAFE_DIGITS)
}
