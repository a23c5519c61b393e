//! An inverted index, and the scores of BM25. pkg-template/memory/postgres/ has the same formula in SQL.

use rustc_hash::FxHashMap;

use crate::terms::{Analyzer, QueryTerm, Unit, for_each_unit};

/// How soon more occurrences of a term stop adding to its score.
const K1: f32 = 1.2;
/// How much a passage's length counts against it.
const B: f32 = 0.75;

pub struct WordIndex {
    analyzer: Analyzer,
    terms: Terms,
    /// Spares stemming a word again. Each has the numbers of its terms, and what it adds to a passage's length.
    words: FxHashMap<Box<str>, (Box<[u32]>, u32)>,
    /// By passage.
    lengths: Vec<u32>,
}

#[derive(Default)]
struct Terms {
    numbers: FxHashMap<Box<str>, u32>,
    postings: Vec<Postings>,
}

/// The passages that have one term. Each is its distance from the one before, in LEB128, and then a byte with the count.
#[derive(Default)]
struct Postings {
    bytes: Vec<u8>,
    last: u32,
}

impl WordIndex {
    pub fn new(analyzer: Analyzer) -> Self {
        Self { analyzer, terms: Terms::default(), words: FxHashMap::default(), lengths: Vec::new() }
    }

    /// Passages are numbered from 0, in the order in which they are added.
    pub fn add(&mut self, text: &str) {
        let Self { analyzer, terms, words, lengths } = self;
        let passage = lengths.len() as u32;
        let mut length = 0;
        for_each_unit(text, |unit| match unit {
            Unit::Term(term, added) => {
                let number = terms.number_of(term);
                terms.count(&[number], passage);
                length += added;
            }
            Unit::Word(word) => {
                if let Some((numbers, added)) = words.get(word) {
                    terms.count(numbers, passage);
                    length += added;
                    return;
                }
                let (word_terms, added) = analyzer.word_terms(word);
                let numbers: Box<[u32]> = word_terms.iter().map(|term| terms.number_of(term)).collect();
                terms.count(&numbers, passage);
                length += added;
                words.insert(word.into(), (numbers, added));
            }
        });
        lengths.push(length);
    }

    /// Calls `visit` with a term's place in `query`, a passage that has the term, and the score for that.
    ///
    /// Hidden passages count for nothing, so no score tells of a text that the caller may not read.
    pub fn score(&self, query: &[QueryTerm], is_visible: &[bool], mut visit: impl FnMut(usize, usize, f32)) {
        let (mut visible, mut total_length) = (0_u32, 0_u64);
        for (&length, _) in self.lengths.iter().zip(is_visible).filter(|&(_, &is_visible)| is_visible) {
            visible += 1;
            total_length += u64::from(length);
        }
        let average_length = total_length.max(1) as f32 / visible as f32;

        let mut found = Vec::new();
        for (place, QueryTerm { term, weight, .. }) in query.iter().enumerate() {
            let Some(postings) = self.terms.get(term) else { continue };
            found.clear();
            found.extend(postings.read().filter(|&(passage, _)| is_visible.get(passage) == Some(&true)));
            let rarity = ((visible as f32 + 1.0) / (found.len() as f32 + 0.5)).ln();
            for &(passage, count) in &found {
                let length = self.lengths.get(passage).copied().unwrap_or_default() as f32;
                let saturation = K1 * (1.0 - B + B * length / average_length);
                let count = f32::from(count);
                visit(place, passage, weight * rarity * count * (K1 + 1.0) / (count + saturation));
            }
        }
    }
}

impl Terms {
    fn get(&self, term: &str) -> Option<&Postings> {
        self.postings.get(*self.numbers.get(term)? as usize)
    }

    fn number_of(&mut self, term: &str) -> u32 {
        if let Some(&number) = self.numbers.get(term) {
            return number;
        }
        let number = self.postings.len() as u32;
        self.postings.push(Postings::default());
        self.numbers.insert(term.into(), number);
        number
    }

    fn count(&mut self, numbers: &[u32], passage: u32) {
        for &number in numbers {
            if let Some(postings) = self.postings.get_mut(number as usize) {
                postings.count(passage);
            }
        }
    }
}

impl Postings {
    /// `passage` is never before the last one.
    fn count(&mut self, passage: u32) {
        if let Some(count) = self.bytes.last_mut().filter(|_| self.last == passage) {
            *count = count.saturating_add(1);
            return;
        }
        let mut distance = passage - self.last;
        while distance >= 0x80 {
            self.bytes.push(distance as u8 | 0x80);
            distance >>= 7;
        }
        self.bytes.extend_from_slice(&[distance as u8, 1]);
        self.last = passage;
    }

    fn read(&self) -> impl Iterator<Item = (usize, u8)> {
        let mut bytes = self.bytes.iter().copied();
        let mut passage = 0;
        std::iter::from_fn(move || {
            let mut shift = 0;
            loop {
                let byte = bytes.next()?;
                passage += usize::from(byte & 0x7f) << shift;
                if byte < 0x80 {
                    return Some((passage, bytes.next()?));
                }
                shift += 7;
            }
        })
    }
}
