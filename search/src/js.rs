//! What the Wasm module exports. Lists cross as flat arrays or as lines, since no term has a space in it.

use wasm_bindgen::prelude::wasm_bindgen;

use crate::allocator::grow_ahead;
use crate::{Analyzer, Index, Query, Vector, VectorQuery};

/// For each passage: how many headings it has, and then the start and end of each heading and of its body.
/// They count UTF-16 code units, as JavaScript does.
#[wasm_bindgen]
pub fn split(text: &str) -> Vec<u32> {
    let mut offsets = Utf16Offsets { text, bytes: 0, units: 0 };
    // The headings of the passage before, as bytes and as code units.
    let mut known: Vec<(usize, [u32; 2])> = Vec::new();
    let mut numbers = Vec::new();
    for passage in crate::split(text) {
        let shared = known.iter().zip(&passage.headings).take_while(|(it, heading)| it.0 == heading.start);
        known.truncate(shared.count());
        for heading in passage.headings.iter().skip(known.len()) {
            known.push((heading.start, [offsets.at(heading.start), offsets.at(heading.end)]));
        }
        numbers.push(known.len() as u32);
        known.iter().for_each(|(_, range)| numbers.extend_from_slice(range));
        numbers.extend_from_slice(&[offsets.at(passage.body.start), offsets.at(passage.body.end)]);
    }
    numbers
}

struct Utf16Offsets<'a> {
    text: &'a str,
    bytes: usize,
    units: usize,
}

impl Utf16Offsets<'_> {
    /// `bytes` is never less than in the call before.
    fn at(&mut self, bytes: usize) -> u32 {
        self.units += self.text.get(self.bytes..bytes).map_or(0, |part| part.encode_utf16().count());
        self.bytes = bytes;
        self.units as u32
    }
}

#[wasm_bindgen(js_name = encodeVector)]
pub fn encode_vector(values: &[f32]) -> Vec<u8> {
    Vector::new(values).to_bytes()
}

/// `passages` has a NUL between one passage and the next.
#[wasm_bindgen(js_name = wordList)]
pub fn word_list(passages: &str) -> Vec<u8> {
    crate::word_list(passages.split('\0'))
}

/// The terms of a query or of a passage.
#[wasm_bindgen(getter_with_clone)]
pub struct Terms {
    /// One on each line. A query's term is followed by a space and its word.
    #[wasm_bindgen(readonly)]
    pub lines: String,
    /// For a query, the weight of each term. For a passage, its length alone.
    #[wasm_bindgen(readonly)]
    pub numbers: Vec<f32>,
}

#[wasm_bindgen(js_name = queryTerms)]
pub fn query_terms(query: &str, language: &str) -> Terms {
    let terms = Analyzer::new(language).query_terms(query);
    let mut lines = String::new();
    terms.iter().for_each(|it| lines.extend([it.term.as_str(), " ", &it.word, "\n"]));
    Terms { lines, numbers: terms.iter().map(|term| term.weight).collect() }
}

#[wasm_bindgen(js_name = passageTerms)]
pub fn passage_terms(text: &str, language: &str) -> Terms {
    let (terms, length) = Analyzer::new(language).passage_terms(text);
    let mut lines = String::new();
    terms.iter().for_each(|term| lines.extend([term.as_str(), "\n"]));
    Terms { lines, numbers: vec![length as f32] }
}

#[wasm_bindgen]
pub struct SearchIndex {
    index: Index,
    analyzer: Analyzer,
}

#[wasm_bindgen]
impl SearchIndex {
    #[wasm_bindgen(constructor)]
    pub fn new(language: &str) -> Self {
        let analyzer = Analyzer::new(language);
        Self { index: Index::new(analyzer), analyzer }
    }

    /// `vector` is in its stored form, or is empty for none.
    #[wasm_bindgen(js_name = addPassage)]
    pub fn add_passage(&mut self, document: u32, model: u16, vector: &[u8]) {
        self.index.add_passage(document, Some((model, Vector::from_bytes(vector))));
        grow_ahead();
    }

    /// `list` is what `wordList` gave. See [`Index::add_words`].
    #[wasm_bindgen(js_name = addWords)]
    pub fn add_words(&mut self, list: &[u8], numbers: &[u32]) -> bool {
        self.index.add_words(list, numbers)
    }

    /// In its stored form, or empty for none.
    pub fn vector(&self, passage: u32) -> Vec<u8> {
        self.index.vector(passage).map(|vector| vector.to_bytes()).unwrap_or_default()
    }

    /// For each hit: its document, its passage, its score, and its similarity or NaN.
    /// A search by words alone has an empty `vector`, and one by vectors alone has no `words`.
    pub fn search(
        &self,
        words: Option<String>,
        vector: &[f32],
        model: u16,
        min_similarity: f32,
        visible: &[u8],
        limit: usize,
    ) -> Vec<f64> {
        let terms = words.as_ref().map(|words| self.analyzer.query_terms(words)).unwrap_or_default();
        let vector = (!vector.is_empty()).then_some(VectorQuery { values: vector, model, min_similarity });
        let is_by_both = words.is_some() && vector.is_some();
        let mut numbers = Vec::new();
        for hit in self.index.search(&Query { terms: &terms, vector, is_by_both, visible, limit }) {
            let similarity = hit.similarity.map_or(f64::NAN, f64::from);
            numbers.extend_from_slice(&[
                hit.document.into(),
                hit.passage as f64,
                hit.score.into(),
                similarity,
            ]);
        }
        numbers
    }

    /// For each of `passages`, a score for each of `queryTerms(words)`.
    #[wasm_bindgen(js_name = termScores)]
    pub fn term_scores(&self, words: &str, visible: &[u8], passages: &[usize]) -> Vec<f32> {
        self.index.term_scores(&self.analyzer.query_terms(words), visible, passages)
    }
}
