//! What credentials look like.

use std::ops::Range;

use super::names::Naming;
use crate::substring;

const KEY_PREFIXES: [&str; 5] = ["sk-", "sk_", "AIza", "gsk_", "xai-"];
/// With one of those prefixes.
const SHORTEST_VENDOR_KEY: usize = 20;
/// Longer than any part of a model's name.
const SHORTEST_RANDOM_RUN: usize = 24;
const SHORTEST_GENERATED_TEXT: usize = 16;
/// In a placeholder for a key.
const LONGEST_WORD: usize = 12;

/// A locale such as `sk-SK` is none.
pub fn has_key_prefix(word: &str) -> bool {
    KEY_PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(|rest| rest.len() > 2))
}

/// Whether letters, capitals and digits take turns far more often than in a name that a person made.
pub fn looks_generated(text: &str) -> bool {
    let is_turn = |pair: &&[u8]| {
        matches!(
            pair,
            [b'a'..=b'z' | b'0'..=b'9', b'A'..=b'Z'] | [b'0'..=b'9', b'a'..=b'z'] | [b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9']
        )
    };
    let turns = text.as_bytes().windows(2).filter(is_turn).count();
    text.len() >= SHORTEST_GENERATED_TEXT && turns * 4 >= text.len()
}

/// Whether it is made of plain words, as `lm-studio` and `EMPTY` are.
pub fn is_wordlike(text: &str) -> bool {
    let is_mixed = |pair: &[u8]| matches!(pair, [b'a'..=b'z', b'A'..=b'Z']);
    text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_. ".contains(&byte))
        && !text.as_bytes().windows(2).any(is_mixed)
        && text.split(|letter: char| !letter.is_ascii_alphabetic()).all(|word| word.len() <= LONGEST_WORD)
        && !has_key_prefix(text)
}

pub fn is_word_sign(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

/// The next text that can only be a credential. With `guesses`, also one that merely may be.
pub fn find(text: &str, from: usize, guesses: bool) -> Option<Range<usize>> {
    (from..text.len()).find_map(|start| {
        let (before, rest) = text.split_at_checked(start)?;
        let length = credential_at(before, rest, guesses).filter(|it| !it.is_empty())?.len();
        Some(start..start + length)
    })
}

fn credential_at<'a>(before: &str, rest: &'a str, guesses: bool) -> Option<&'a str> {
    let up_to = |is_end: &dyn Fn(char) -> bool| rest.split(is_end).next().unwrap_or_default();
    let is_value_end = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '\'');
    if before.ends_with("//")
        && let Some((login, _)) =
            substring::rsplit_once(up_to(&|letter| letter.is_whitespace() || letter == '/'), b'@')
    {
        return Some(login);
    }
    if before.ends_with("Bearer ") {
        return Some(up_to(&is_value_end)).filter(|token| guesses || !is_wordlike(token));
    }
    if parameter_name(before).is_some_and(|name| guesses || Naming::of_parameter(name).is_key()) {
        return Some(up_to(&|letter| is_value_end(letter) || (letter == '&' && !guesses)));
    }
    if before.ends_with(is_word_sign) {
        return None;
    }
    let word = up_to(&|letter| !is_word_sign(letter));
    let is_vendor_key = has_key_prefix(word) && (guesses || word.len() >= SHORTEST_VENDOR_KEY);
    (is_vendor_key || (guesses && word.split(['-', '_']).any(is_random))).then_some(word)
}

/// The name of the query's parameter whose value comes next, if one does.
fn parameter_name(before: &str) -> Option<&str> {
    let before = before.strip_suffix('=')?;
    let (query, name) = before.split_at_checked(before.trim_end_matches(is_word_sign).len())?;
    query.ends_with(['?', '&']).then_some(name)
}

/// A long name in camel case, such as the quota `GenerateRequestsPerDayPerProject`, is not.
fn is_random(run: &str) -> bool {
    let mut later_words = run.split(|letter: char| letter.is_ascii_uppercase()).skip(1).peekable();
    let is_camel_case = later_words.peek().is_some()
        && later_words.all(|word| word.len() >= 2)
        && run.bytes().all(|byte| byte.is_ascii_alphabetic());
    run.len() >= SHORTEST_RANDOM_RUN && !is_camel_case
}
