//! Passages with their words and vectors, and the ranking of their documents.
//!
//! An index only grows. Each query says which documents it may see, which also hides those that were deleted.

use crate::terms::{Analyzer, QueryTerm};
use crate::vector::{Probe, Vector};
use crate::word_index::WordIndex;

pub struct Index {
    words: WordIndex,
    passages: Vec<IndexedPassage>,
}

struct IndexedPassage {
    document: u32,
    /// The caller's number for the model that made the vector.
    model: Option<u16>,
    vector: Vector,
}

pub struct Query<'a> {
    /// Empty for a search by vectors alone.
    pub terms: &'a [QueryTerm],
    pub vector: Option<VectorQuery<'a>>,
    /// Whether each score is scaled to 0..1, and the mean of the two is taken.
    pub is_by_both: bool,
    /// For each document, whether it may be found. Any value but 0 means that it may.
    pub visible: &'a [u8],
    pub limit: usize,
}

pub struct VectorQuery<'a> {
    pub values: &'a [f32],
    /// Only this model's vectors are compared with it.
    pub model: u16,
    /// A passage that is less similar is found only by its words.
    pub min_similarity: f32,
}

/// A document, by its best passage.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    pub document: u32,
    pub passage: usize,
    pub score: f32,
    pub similarity: Option<f32>,
}

impl Index {
    pub fn new(analyzer: Analyzer) -> Self {
        Self { words: WordIndex::new(analyzer), passages: Vec::new() }
    }

    /// Passages are numbered from 0. Those of one document must be added one after another.
    pub fn add(&mut self, document: u32, text: &str, vector: Option<(u16, Vector)>) {
        let (model, vector) = vector.unzip();
        self.words.add(text);
        self.passages.push(IndexedPassage { document, model, vector: vector.unwrap_or_default() });
    }

    pub fn vector(&self, passage: usize) -> Option<&Vector> {
        self.passages.get(passage).filter(|passage| passage.model.is_some()).map(|passage| &passage.vector)
    }

    /// The best come first.
    pub fn search(&self, query: &Query) -> Vec<Hit> {
        let is_visible = self.visible_passages(query.visible);
        let word_scores = self.word_scores(query.terms, &is_visible);
        let similarities = self.similarities(query.vector.as_ref(), &is_visible);
        let scale = Scale::new(&word_scores, &similarities);
        let min_similarity = query.vector.as_ref().map_or(0.0, |vector| vector.min_similarity);

        let mut ranking = Ranking { hits: Vec::new(), limit: query.limit };
        let mut best: Option<Hit> = None;
        let scores = word_scores.iter().zip(&similarities);
        for (passage, (indexed, (&words, &similarity))) in self.passages.iter().zip(scores).enumerate() {
            let similarity = Some(similarity).filter(|similarity| !similarity.is_nan());
            if words == 0.0 && similarity.is_none_or(|similarity| similarity < min_similarity) {
                continue;
            }
            let score =
                if query.is_by_both { scale.mean(words, similarity) } else { similarity.unwrap_or(words) };
            if let Some(finished) = best.take_if(|best| best.document != indexed.document) {
                ranking.offer(finished);
            }
            if best.is_none_or(|best| score > best.score) {
                best = Some(Hit { document: indexed.document, passage, score, similarity });
            }
        }
        best.into_iter().for_each(|last| ranking.offer(last));
        ranking.hits
    }

    /// What each term adds to the word score of each of `passages`: one row for each passage.
    pub fn term_scores(&self, terms: &[QueryTerm], visible: &[u8], passages: &[usize]) -> Vec<f32> {
        let mut scores = vec![0.0; passages.len() * terms.len()];
        self.words.score(terms, &self.visible_passages(visible), |term, passage, score| {
            let row = passages.iter().position(|&wanted| wanted == passage);
            if let Some(cell) = row.and_then(|row| scores.get_mut(row * terms.len() + term)) {
                *cell = score;
            }
        });
        scores
    }

    fn visible_passages(&self, visible: &[u8]) -> Vec<bool> {
        let is_visible = |document: u32| visible.get(document as usize).is_some_and(|&flag| flag != 0);
        self.passages.iter().map(|passage| is_visible(passage.document)).collect()
    }

    fn word_scores(&self, terms: &[QueryTerm], is_visible: &[bool]) -> Vec<f32> {
        let mut totals = vec![0.0; is_visible.len()];
        self.words.score(terms, is_visible, |_, passage, score| {
            if let Some(total) = totals.get_mut(passage) {
                *total += score;
            }
        });
        totals
    }

    /// NaN stands for a passage that was not compared.
    fn similarities(&self, query: Option<&VectorQuery>, is_visible: &[bool]) -> Vec<f32> {
        let Some(query) = query else { return vec![f32::NAN; is_visible.len()] };
        let probe = Probe::new(query.values);
        let compare = |(passage, &is_visible): (&IndexedPassage, &bool)| {
            let is_comparable = is_visible && passage.model == Some(query.model);
            if is_comparable { probe.similarity(&passage.vector) } else { f32::NAN }
        };
        self.passages.iter().zip(is_visible).map(compare).collect()
    }
}

/// Brings both kinds of score to 0..1. Unlike a fusion of ranks, that keeps how far a good match is ahead of the rest.
struct Scale {
    best_words: f32,
    least_similar: f32,
    most_similar: f32,
}

impl Scale {
    fn new(word_scores: &[f32], similarities: &[f32]) -> Self {
        // A comparison with NaN is false, so those are passed over.
        let higher = |highest: f32, &score: &f32| if score > highest { score } else { highest };
        let lower = |lowest: f32, &score: &f32| if score < lowest { score } else { lowest };
        Self {
            best_words: word_scores.iter().fold(f32::MIN_POSITIVE, higher),
            least_similar: similarities.iter().fold(1.0, lower),
            most_similar: similarities.iter().fold(-1.0, higher),
        }
    }

    /// A passage with no vector has only its words to go by.
    fn mean(&self, words: f32, similarity: Option<f32>) -> f32 {
        let words = words / self.best_words;
        let Some(similarity) = similarity else { return words };
        let range = self.most_similar - self.least_similar;
        let similarity = if range > 0.0 { (similarity - self.least_similar) / range } else { 1.0 };
        (words + similarity) / 2.0
    }
}

/// The best hits so far, in order. Of two with the same score, the earlier one wins.
struct Ranking {
    hits: Vec<Hit>,
    limit: usize,
}

impl Ranking {
    fn offer(&mut self, hit: Hit) {
        let is_full = self.hits.len() >= self.limit;
        if is_full && self.hits.last().is_none_or(|worst| hit.score <= worst.score) {
            return;
        }
        let place = self.hits.partition_point(|better| better.score >= hit.score);
        self.hits.insert(place, hit);
        self.hits.truncate(self.limit);
    }
}
