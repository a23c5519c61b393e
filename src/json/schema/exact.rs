//! Finds what JavaScript would read as something other than what the model wrote.

use super::equality::find_repeat;
use crate::json::{Json, Kind, Path, excerpt};

const LARGEST_EXACT_INTEGER: u64 = 1 << 53;
const MAX_MAGNITUDE: i64 = 308;
/// A double gives back any number with this many significant digits as it was written.
const SAFE_DIGITS: usize = 15;

/// A tool must get the very value that was validated: no rounded id, and no choice between two keys.
pub fn find_inexact(value: Json, path: &Path) -> Option<String> {
    match value.kind() {
        Kind::Number if would_round(value) => Some(format!(
            "{path}: JavaScript would round the number {}; send it as a string if the schema allows",
            excerpt(value.raw(), 60)
        )),
        Kind::Array => {
            value.items().enumerate().find_map(|(index, item)| find_inexact(item, &Path::Index(path, index)))
        }
        Kind::Object => match find_repeat(&mut value.members().map(|(key, _)| key)) {
            Some(key) => Some(format!("{path}: the key {} appears twice", excerpt(key.raw(), 60))),
            None => value.members().find_map(|(key, item)| find_inexact(item, &Path::Key(path, &key.text()))),
        },
        _ => None,
    }
}

fn would_round(value: Json) -> bool {
    let number = value.decimal().unwrap_or_default();
    let text = value.raw().trim_start_matches('-');
    let whole = text.split('.').next().unwrap_or_default();
    // With an exponent it is a measurement, whose last digits nobody counts on.
    let is_spelled_out = !text.bytes().any(|byte| byte.eq_ignore_ascii_case(&b'e'));
    let is_large = !whole.parse().is_ok_and(|whole: u64| whole <= LARGEST_EXACT_INTEGER);
    number.magnitude() > MAX_MAGNITUDE
        || (is_spelled_out && is_large && whole.trim_end_matches('0').len() > SAFE_DIGITS)
}
