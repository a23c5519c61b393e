//! An inverted index, and the scores of BM25. pkg-template/memory/postgres/ has the same formula in SQL.

use rustc_hash::FxHashMap;

use crate::hash::fnv1a;
use crate::postings::{self, Postings};
use crate::terms::{Analyzer, QueryTerm, Unit};
use crate::word_list::take_word;

/// How soon more occurrences of a term stop adding to its score.
const K1: f32 = 1.2;
/// How much a passage's length counts against it.
const B: f32 = 0.75;

/// It lists passages by word, and words by term. A word has several terms, so that is less than passages by term.
///
/// Words and terms are known by a hash of 64 bits, which spares keeping and comparing their text.
pub struct WordIndex {
    analyzer: Analyzer,
    words: Vec<Word>,
    /// For each word, its place in `words`.
    places: FxHashMap<u64, u32>,
    /// For each term, the places of the words that have it. Words that are their own only term are left out.
    words_by_term: FxHashMap<u64, Vec<u32>>,
    /// By passage.
    lengths: Vec<u32>,
}

struct Word {
    postings: Postings,
    /// What it adds to a passage's length.
    length: u8,
    is_only_term: bool,
}

impl WordIndex {
    pub fn new(analyzer: Analyzer) -> Self {
        let (words, places, words_by_term, lengths) = Default::default();
        Self { analyzer, words, places, words_by_term, lengths }
    }

    /// It has no words until [`WordIndex::add_words`] gives it some.
    pub fn add_passage(&mut self) {
        self.lengths.push(0);
    }

    /// See [`Index::add_words`](crate::Index::add_words).
    pub fn add_words(&mut self, mut list: &[u8], numbers: &[u32]) -> Option<()> {
        while !list.is_empty() {
            let (unit, listed) = take_word(&mut list)?;
            let known = self.places.get(&hash(unit.text())).copied();
            let place = known.unwrap_or_else(|| self.add_word(unit));
            let word = self.words.get_mut(place as usize)?;
            word.postings.reserve(listed.len());
            for (listed_passage, count) in postings::read(listed) {
                let passage = *numbers.get(listed_passage)?;
                if let Some(length) = self.lengths.get_mut(passage as usize) {
                    word.postings.push(passage, count);
                    *length += u32::from(word.length) * u32::from(count);
                }
            }
        }
        Some(())
    }

    /// Calls `visit` with a term's place in `query`, a passage that has the term, and the score for that.
    ///
    /// Hidden passages count for nothing, so no score tells of a text that the caller may not read.
    pub fn score(&self, query: &[QueryTerm], is_visible: &[bool], mut visit: impl FnMut(usize, usize, f32)) {
        if query.is_empty() {
            return;
        }
        let (mut visible, mut total_length) = (0_u32, 0_u64);
        for (&length, _) in self.lengths.iter().zip(is_visible).filter(|&(_, &is_visible)| is_visible) {
            visible += 1;
            total_length += u64::from(length);
        }
        let average_length = total_length.max(1) as f32 / visible as f32;

        let mut counts = vec![0; self.lengths.len()];
        for (place, QueryTerm { term, weight, .. }) in query.iter().enumerate() {
            let found = self.count_term(term, is_visible, &mut counts);
            let rarity = rarity(found.len(), visible);
            for passage in found {
                let (Some(count), Some(&length)) = (counts.get_mut(passage), self.lengths.get(passage))
                else {
                    continue;
                };
                let count = std::mem::take(count) as f32;
                let saturation = K1 * (1.0 - B + B * length as f32 / average_length);
                visit(place, passage, weight * rarity * count * (K1 + 1.0) / (count + saturation));
            }
        }
    }

    /// The score of a passage of average length that alone has all of `query`, among this many.
    pub fn ideal_score(query: &[QueryTerm], passages: usize) -> f32 {
        query.iter().map(|term| term.weight).sum::<f32>() * rarity(1, passages as u32)
    }

    fn add_word(&mut self, unit: Unit) -> u32 {
        let place = self.words.len() as u32;
        let (terms, length) = self.analyzer.terms_of(unit);
        let is_only_term = terms == [unit.text()];
        for term in terms.iter().filter(|_| !is_only_term) {
            self.words_by_term.entry(hash(term)).or_default().push(place);
        }
        self.words.push(Word { postings: Postings::default(), length, is_only_term });
        self.places.insert(hash(unit.text()), place);
        place
    }

    /// Gives the visible passages that have `term`, and writes how often to `counts`, which holds only zeros.
    fn count_term(&self, term: &str, is_visible: &[bool], counts: &mut [u32]) -> Vec<usize> {
        let word_at = |&place: &u32| self.words.get(place as usize);
        let itself = self.places.get(&hash(term)).and_then(word_at).filter(|word| word.is_only_term);
        let others = self.words_by_term.get(&hash(term)).into_iter().flatten().filter_map(word_at);

        let mut found = Vec::new();
        for word in others.chain(itself) {
            for (passage, count) in postings::read(word.postings.as_bytes()) {
                let (Some(total), Some(true)) = (counts.get_mut(passage), is_visible.get(passage)) else {
                    continue;
                };
                if *total == 0 {
                    found.push(passage);
                }
                *total += u32::from(count);
            }
        }
        found
    }
}

fn rarity(found: usize, passages: u32) -> f32 {
    ((passages as f32 + 1.0) / (found as f32 + 0.5)).ln()
}

fn hash(text: &str) -> u64 {
    fnv1a(text.as_bytes())
}
