//! Finds the words of a normalized text.
//!
//! Scripts without spaces are cut into characters. A dictionary would find their words, but the one in
//! `Intl.Segmenter` differs between runtimes, and pairs of characters rank as well.

/// A longer word is cut off here. It is a hash or some encoded data, and its start tells it from others.
const LONGEST_WORD: usize = 64;
const ESCAPE: char = '\u{1b}';

pub enum Token<'a> {
    Word(&'a str),
    /// Text in a script that has no spaces between its words.
    Unspaced(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Separator,
    Spaced,
    Unspaced,
}

pub fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let text = from_next_token(rest);
        let class = class_of(text.chars().next()?);
        let end = text.find(|letter| class_of(letter) != class).unwrap_or(text.len());
        let (token, after) = text.split_at_checked(end)?;
        rest = after;
        Some(match class {
            Class::Unspaced => Token::Unspaced(token),
            _ if token.len() > LONGEST_WORD => Token::Word(first_letters(token, LONGEST_WORD)),
            _ => Token::Word(token),
        })
    })
}

/// A terminal's colour code, such as `ESC[32m` in a log, separates words too.
fn from_next_token(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|letter| letter != ESCAPE && class_of(letter) == Class::Separator);
        let Some(code) = text.strip_prefix(ESCAPE) else { return text };
        let after_numbers = code.trim_start_matches(|letter| matches!(letter, '[' | ';' | '0'..='9'));
        text = after_numbers.strip_prefix('m').unwrap_or(code);
    }
}

pub fn first_letters(word: &str, count: usize) -> &str {
    word.char_indices().nth(count).and_then(|(end, _)| word.get(..end)).unwrap_or(word)
}

/// Each character of unspaced text, with the pair that it ends. A character includes its vowel and tone signs.
pub fn characters(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let (mut previous, mut start) = (None, 0);
    std::iter::from_fn(move || {
        let end = start + character_length(text.get(start..)?)?;
        let character = text.get(start..end)?;
        let pair = previous.and_then(|previous| text.get(previous..end));
        (previous, start) = (Some(start), end);
        Some((character, pair))
    })
}

/// Whether one such character can be a word, as in Chinese. In Thai or in kana it is only a sound.
pub fn has_own_meaning(letter: char) -> bool {
    matches!(
        letter,
        '\u{3400}'..='\u{9fff}' // Han
        | '\u{ac00}'..='\u{d7af}' // Hangul
        | '\u{f900}'..='\u{faff}' // Han
        | '\u{1f300}'..='\u{1f3fa}' // Emoji, around the skin tones
        | '\u{1f400}'..='\u{1faff}'
        | '\u{20000}'..='\u{3ffff}' // Han
    )
}

#[inline(always)]
fn class_of(letter: char) -> Class {
    match letter {
        _ if letter.is_ascii_alphanumeric() => Class::Spaced,
        _ if letter.is_ascii() => Class::Separator,
        _ => class_beyond_ascii(letter),
    }
}

fn class_beyond_ascii(letter: char) -> Class {
    match letter {
        // The punctuation within the blocks below.
        '\u{964}' | '\u{965}' | '\u{104a}' | '\u{104b}' | '\u{17d4}' | '\u{30fb}' => Class::Separator,
        // Thai and Lao, Burmese, Khmer, and Japanese kana.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Class::Unspaced,
        '\u{3005}' | '\u{3040}'..='\u{30ff}' => Class::Unspaced,
        _ if has_own_meaning(letter) => Class::Unspaced,
        // Accents and the signs of India's scripts, not all of which count as alphabetic.
        '\u{300}'..='\u{36f}' | '\u{900}'..='\u{dff}' => Class::Spaced,
        _ if letter.is_alphanumeric() => Class::Spaced,
        _ => Class::Separator,
    }
}

/// In bytes, of the first character. `None` for an empty text.
fn character_length(text: &str) -> Option<usize> {
    let base = usize::from(is_written_before_its_letter(text.chars().next()?));
    let next = text.char_indices().skip(base + 1).find(|&(_, letter)| !is_sign(letter));
    Some(next.map_or(text.len(), |(start, _)| start))
}

fn is_written_before_its_letter(vowel: char) -> bool {
    matches!(vowel, '\u{e40}'..='\u{e44}' | '\u{ec0}'..='\u{ec4}')
}

fn is_sign(letter: char) -> bool {
    matches!(
        letter,
        '\u{e30}'..='\u{e3a}' | '\u{e47}'..='\u{e4e}' // Thai
        | '\u{eb0}'..='\u{ebc}' | '\u{ec8}'..='\u{ece}' // Lao
        | '\u{102b}'..='\u{103e}' // Burmese
        | '\u{17b6}'..='\u{17d3}' // Khmer
    )
}
