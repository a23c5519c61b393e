//! Splits a text into passages: at each heading, and within a long section at the strongest break that it has.

use std::ops::Range;

use crate::hash::fnv1a;
use crate::markdown::{Line, LineKind, lines};
use crate::words::has_own_meaning;

/// In letters, of which about four make a token. Small embedding models read 256 to 512 tokens.
const LONGEST: usize = 1500;
/// A cut leaves no less than this on either side.
const SHORTEST: usize = 400;
/// A character of Chinese takes about a token.
const DENSE_LETTER_SIZE: usize = 3;
/// How many bytes after a break decide between breaks of the same strength.
const HASHED_BYTES: usize = 16;

/// Its ranges count bytes.
#[derive(Debug, PartialEq)]
pub struct Passage {
    /// Those that it stands under, from the outermost.
    pub headings: Vec<Range<usize>>,
    pub body: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Letter,
    Word,
    /// Text that is wrapped by hand has a line break anywhere.
    Line,
    Sentence,
    /// A line that starts an item of a list or a row of a table, or that follows a sentence.
    Item,
    Paragraph,
}

/// `text` has line feeds for line breaks. Every letter that is no space is in some passage.
pub fn split(text: &str) -> Vec<Passage> {
    let lines = lines(text);
    let is_heading = |line: &Line| matches!(line.kind, LineKind::Heading(_));
    let mut sections = lines.chunk_by(|_, next| !is_heading(next)).peekable();

    let mut passages = Vec::new();
    let mut open: Vec<(usize, Range<usize>)> = Vec::new();
    while let Some(section) = sections.next() {
        let mut body = section;
        if let [Line { kind: LineKind::Heading(level), range }, rest @ ..] = section {
            open.retain(|(outer, _)| outer < level);
            let next = sections.peek().and_then(|next| next.first());
            let has_subsection = matches!(next, Some(Line { kind: LineKind::Heading(it), .. }) if it > level);
            // A heading with nothing under it is a passage's body, so that it can be found.
            if has_subsection || rest.iter().any(|line| line.kind != LineKind::Blank) {
                open.push((*level, trimmed(text, range.clone())));
                body = rest;
            }
        }
        for body in cut(text, body) {
            passages.push(Passage { headings: open.iter().map(|(_, range)| range.clone()).collect(), body });
        }
    }
    passages
}

fn cut(text: &str, lines: &[Line]) -> Vec<Range<usize>> {
    let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return Vec::new() };
    let mut rest = trimmed(text, first.range.start..last.range.end);
    let mut bodies = Vec::new();
    while !rest.is_empty() {
        let end = next_cut(text, lines, rest.clone()).unwrap_or(rest.end);
        bodies.push(trimmed(text, rest.start..end));
        rest = trimmed(text, end..rest.end);
    }
    bodies
}

/// `None` if all of `range` fits in one passage.
///
/// Among breaks of one strength, a hash of the text decides, and not the distance. So after an edit the cuts soon
/// fall where they did before, and the later passages need no new vectors.
fn next_cut(text: &str, lines: &[Line], range: Range<usize>) -> Option<usize> {
    let mut size = 0;
    let mut places = Vec::new();
    for (offset, letter) in text.get(range.clone())?.char_indices() {
        if size >= LONGEST + SHORTEST {
            break;
        }
        places.push((range.start + offset, size));
        size += if has_own_meaning(letter) { DENSE_LETTER_SIZE } else { 1 };
    }
    if size <= LONGEST {
        return None;
    }
    let allowed = SHORTEST..=LONGEST.min(size - SHORTEST);
    let cuts = places.into_iter().filter(|(_, before)| allowed.contains(before)).map(|(place, _)| place);
    cuts.max_by_key(|&place| (strength_at(text, lines, place), hash_at(text, place)))
}

/// Of a cut just before the letter at `place`.
fn strength_at(text: &str, lines: &[Line], place: usize) -> Strength {
    let (before, after) = text.split_at_checked(place).unwrap_or_default();
    let mut previous = before.chars().rev();
    match previous.next() {
        Some('\n') => strength_of_line(before, after, lines),
        _ if after.starts_with(char::is_whitespace) => Strength::Letter,
        Some('。' | '！' | '？') => Strength::Sentence,
        Some(' ') if previous.next().is_some_and(ends_sentence) => Strength::Sentence,
        Some(letter) if letter.is_whitespace() || matches!(letter, '，' | '、') => Strength::Word,
        _ => Strength::Letter,
    }
}

fn strength_of_line(before: &str, after: &str, lines: &[Line]) -> Strength {
    let number = lines.partition_point(|line| line.range.start < before.len());
    let kind_of = |number: usize| lines.get(number).map(|line| line.kind);
    let starts_item = || after.trim_start_matches(' ').starts_with(['-', '*', '•', '|']);
    match (kind_of(number.wrapping_sub(1)), kind_of(number)) {
        (_, Some(LineKind::Blank)) => Strength::Letter,
        (Some(LineKind::Fenced), Some(LineKind::Fenced)) if before.ends_with("\n\n") => Strength::Item,
        (Some(LineKind::Fenced), Some(LineKind::Fenced)) => Strength::Sentence,
        (Some(LineKind::Blank), _) => Strength::Paragraph,
        _ if before.trim_end().ends_with(ends_sentence) || starts_item() => Strength::Item,
        _ => Strength::Line,
    }
}

fn ends_sentence(letter: char) -> bool {
    matches!(letter, '.' | '!' | '?' | '。' | '！' | '？' | '؟' | '।')
}

fn hash_at(text: &str, place: usize) -> u64 {
    fnv1a(text.as_bytes().get(place..place + HASHED_BYTES).unwrap_or_default())
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let part = text.get(range.clone()).unwrap_or_default();
    let start = range.end - part.trim_start().len();
    start..start + part.trim().len()
}
