//! Damages a sample from a seed. Most changes keep it JSON, so that they get past the syntax.

use agentfold::internals::json::{Document, Json, Kind};
use fastrand::Rng;

const ODD_VALUES: [&str; 16] = [
    "null",
    "true",
    "0",
    "1",
    "-1",
    "0.5",
    "1e400",
    "18446744073709551615",
    r#""""#,
    r#""\ud83d""#,
    r#""\ude00\u0000é""#,
    r##""#""##,
    "[]",
    "[[],{}]",
    "{}",
    r#"{"a":1,"a":2}"#,
];
const ODD_BYTES: &[u8] = b"{}[]\",:\\-e0u \r\n\0\xff\xe2";

pub fn damaged(sample: &[u8], seed: u64) -> Vec<u8> {
    let mut random = Rng::with_seed(seed);
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..=3) {
        match random.usize(..8) {
            _ if bytes.is_empty() => {}
            0 => bytes.truncate(random.usize(..bytes.len())),
            1 => {
                let at = random.usize(..bytes.len());
                bytes[at] = *random.choice(ODD_BYTES).unwrap();
            }
            2 | 3 => bytes = move_line(&bytes, &mut random),
            _ => bytes = replace_value(&String::from_utf8_lossy(&bytes), &mut random).into_bytes(),
        }
    }
    bytes
}

/// Drops a line, or repeats it elsewhere.
fn move_line(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut lines: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
    let (from, to) = (random.usize(..lines.len()), random.usize(..lines.len()));
    if random.bool() {
        lines.remove(from);
    } else {
        lines.insert(to, lines[from]);
    }
    lines.join(&b'\n')
}

/// Puts an odd value, or another of the sample's own, in the place of a value or a key.
fn replace_value(text: &str, random: &mut Rng) -> String {
    let mut values = Vec::new();
    for line in text.lines() {
        collect_values(Document::trusted(line.trim_start_matches("data:")).root(), text, &mut values);
    }
    let Some(old) = random.choice(&values) else { return text.to_owned() };
    let own = &text[random.choice(&values).unwrap().clone()];
    let new = if random.bool() { own } else { random.choice(ODD_VALUES).unwrap() };
    [&text[..old.start], new, &text[old.end..]].concat()
}

fn collect_values(value: Json, text: &str, places: &mut Vec<std::ops::Range<usize>>) {
    if value.kind() == Kind::Absent {
        return;
    }
    let start = value.raw().as_ptr().addr() - text.as_ptr().addr();
    places.push(start..start + value.raw().len());
    let members = value.members().flat_map(|(key, member)| [key, member]);
    value.items().chain(members).for_each(|inner| collect_values(inner, text, places));
}
