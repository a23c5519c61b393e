//! Our JSON against serde_json's.

use agentfold::internals::json::{self, Document};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::serde_value::to_value;

pub fn random_value(random: &mut Rng, depth: usize) -> Value {
    let letters = ['a', ' ', '"', '\\', '\n', '\u{1}', '\u{7f}', 'é', '語', '😀', '/', '{', ':'];
    let text = |random: &mut Rng| {
        (0..random.usize(..20)).map(|_| random.choice(letters).unwrap()).collect::<String>()
    };
    match random.usize(..if depth == 0 { 5 } else { 7 }) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => random.i64(..).into(),
        3 => (random.f64() * 10f64.powi(random.i32(-30..30))).into(),
        4 => text(random).into(),
        5 => (0..random.usize(..5)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.usize(..5)).map(|_| (text(random), random_value(random, depth - 1))).collect(),
    }
}

#[test]
fn damaged_text_is_accepted_and_read_exactly_as_serde_json_does() {
    let mut accepted = 0;
    for seed in 0..20_000 {
        let mut random = Rng::with_seed(seed);
        let value = random_value(&mut random, 3);
        let mut text: Vec<char> =
            if random.bool() { format!("{value:#}") } else { value.to_string() }.chars().collect();
        for _ in 0..random.usize(..3) {
            let at = random.usize(..text.len());
            text[at] =
                random.choice("{}[]\",:\\-+.e019tfnu \n".as_bytes()).map(|&byte| char::from(byte)).unwrap();
        }
        let text: String = text.into_iter().collect();
        let ours = Document::parse(&text).ok().map(|document| to_value(document.root()));
        assert_eq!(ours, serde_json::from_str(&text).ok(), "seed {seed}: {text}");
        accepted += usize::from(ours.is_some());
    }
    assert!((5_000..15_000).contains(&accepted));
}

#[test]
fn a_written_string_reads_back_the_same() {
    for seed in 0..2_000 {
        let text = random_value(&mut Rng::with_seed(seed), 0).as_str().unwrap_or_default().to_owned();
        assert_eq!(serde_json::from_str::<String>(&json::encode(&text)).unwrap(), text);
    }
}

#[test]
fn half_a_surrogate_pair_becomes_the_replacement_character() {
    let document =
        Document::parse(r#""\ud83d\ude00 \ud83d \ude00 \ud83d\ud83d\ude00 \\ud83d \ud83d""#).unwrap();
    let expected = "😀 \u{fffd} \u{fffd} \u{fffd}😀 \\ud83d \u{fffd}";
    assert_eq!(document.root().text(), expected);
    assert_eq!(serde_json::from_str::<String>(&document.root().to_json()).unwrap(), expected);
}

#[test]
fn vendor_options_merge_by_key_join_arrays_and_remove_with_null() {
    let merged =
        json::merged(r#"{"a":{"b":1,"c":2},"t":[1],"x":1}"#, r#"{"a":{"c":3},"t":[2],"x":null,"n":0}"#);
    assert_eq!(merged, json!({ "a": { "b": 1, "c": 3 }, "t": [1, 2], "n": 0 }).to_string());
}
