//! Finds the words of a normalized text.
//!
//! Scripts without spaces are cut into characters. A dictionary would find their words, but the one in
//! `Intl.Segmenter` differs between runtimes, and pairs of characters rank as well.

/// A longer word is cut off here. It is a hash or some encoded data, and its start tells it from others.
const LONGEST_WORD: usize = 64;

pub enum Token<'a> {
    Word(&'a str),
    /// Text in a script that has no spaces between its words.
    Unspaced(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Separator,
    Escape,
    Spaced,
    Unspaced,
}

pub fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        loop {
            let (_, text) = split_run(rest, Class::Separator)?;
            let class = class_of(text.chars().next()?);
            let (token, after) = split_run(text, class)?;
            rest = after;
            match class {
                Class::Escape | Class::Separator => rest = after_colour_code(after),
                Class::Unspaced => return Some(Token::Unspaced(token)),
                _ if token.len() > LONGEST_WORD => {
                    return Some(Token::Word(first_letters(token, LONGEST_WORD)));
                }
                _ => return Some(Token::Word(token)),
            }
        }
    })
}

/// The letters of `class` at the start of `text`, and the rest. Adding a text spends much of its time here.
#[inline(always)]
fn split_run(text: &str, class: Class) -> Option<(&str, &str)> {
    let mut end = 0;
    while let Some(&byte) = text.as_bytes().get(end) {
        let letter = if byte.is_ascii() { char::from(byte) } else { text.get(end..)?.chars().next()? };
        if class_of(letter) != class {
            break;
        }
        end += letter.len_utf8();
    }
    text.split_at_checked(end)
}

/// A log may have a terminal's codes, such as `ESC[32m`, right before a word. `text` follows the ESC.
fn after_colour_code(text: &str) -> &str {
    let after_numbers = text.trim_start_matches(|letter| matches!(letter, '[' | ';' | '0'..='9'));
    after_numbers.strip_prefix('m').unwrap_or(text)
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
        '\u{2600}'..='\u{27bf}' // Emoji
        | '\u{3400}'..='\u{9fff}' // Han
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
        // The text is in lowercase.
        'a'..='z' | '0'..='9' => Class::Spaced,
        '\u{1b}' => Class::Escape,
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
        // A flag is a pair of these.
        '\u{1f1e6}'..='\u{1f1ff}' => Class::Unspaced,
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
