//! A text that is parsed after a similar one reads as it does alone.

use agentfold::internals::json::{Document, Json, Series, fingerprint};
use fastrand::Rng;

const SPLICES: [&str; 14] =
    ["", "", "1", "23", "-", ".5", "e", "a", "é", "\\", "\\n", "\"", "\",\"b\":\"", " "];

pub fn assert_alike_in_series(original: &str) {
    let mut random = Rng::with_seed(fingerprint(0, original.as_bytes()));
    let mut series = Series::default();
    for _ in 0..8 {
        for text in [original, &spliced(original, &mut random)] {
            let alone = Document::parse(text).map(|document| outline(document.root(), text));
            assert_eq!(series.parse(text).map(|root| outline(root, text)), alone, "{text}");
        }
    }
}

fn spliced(text: &str, random: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..random.usize(1..=3) {
        let start = random.usize(..=letters.len());
        let end = (start + random.usize(..3)).min(letters.len());
        letters.splice(start..end, random.choice(SPLICES).unwrap().chars());
    }
    letters.into_iter().collect()
}

/// Where each value lies, with its kind and what it says.
fn outline(value: Json, source: &str) -> String {
    let start = value.raw().as_ptr().addr() - source.as_ptr().addr();
    let members = value.members().flat_map(|(key, member)| [key, member]);
    let inside: String = value.items().chain(members).map(|inner| outline(inner, source)).collect();
    format!("({:?} {start}+{} {:?} {inside})", value.kind(), value.raw().len(), value.text())
}
