//! Passages with their words and vectors, and the ranking of their documents.
//!
//! An index only grows. Each query says which documents it may see, which also hides those that were deleted.

use crate::terms::{Analyzer, QueryTerm};
use crate::vector::{Probe, Vector};
use crate::vector_table::VectorTable;
use crate::word_index::WordIndex;

/// Of a score by both. The best passages lie closer together in their cosines than in BM25, so at one half the words
/// would mostly decide. Much more would let a model that does not know the language spoil the ranking.
const VECTOR_SHARE: f32 = 0.6;

pub struct Index {
    words: WordIndex,
    tables: Vec<VectorTable>,
    /// For each passage, its document.
    documents: Vec<u32>,
}

pub struct Query<'a> {
    /// Empty for a search by vectors alone.
    pub terms: &'a [QueryTerm],
    pub vector: Option<VectorQuery<'a>>,
    /// Whether each score is scaled to 0..1, and a weighted mean of the two is taken.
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
        Self { words: WordIndex::new(analyzer), tables: Vec::new(), documents: Vec::new() }
    }

    /// Passages are numbered from 0. Those of one document must be added one after another.
    /// A vector comes with the caller's number for the model that made it.
    pub fn add_passage(&mut self, document: u32, vector: Option<(u16, Vector)>) {
        if let Some((model, vector)) = vector.filter(|(_, vector)| !vector.0.is_empty()) {
            let place = self.place_of_table(model, vector.0.len()).unwrap_or_else(|| {
                self.tables.push(VectorTable::new(model, vector.0.len()));
                self.tables.len() - 1
            });
            if let Some(table) = self.tables.get_mut(place) {
                table.add(self.documents.len() as u32, &vector);
            }
        }
        self.words.add_passage();
        self.documents.push(document);
    }

    /// Gives the latest passages their words, from a [`word_list`](crate::word_list). Returns whether that was whole.
    ///
    /// `numbers` has the number here of each of the list's passages, in rising order. `u32::MAX` leaves one out.
    pub fn add_words(&mut self, list: &[u8], numbers: &[u32]) -> bool {
        self.words.add_words(list, numbers).is_some()
    }

    pub fn vector(&self, passage: u32) -> Option<Vector> {
        self.tables.iter().find_map(|table| table.get(passage))
    }

    /// The best come first.
    pub fn search(&self, query: &Query) -> Vec<Hit> {
        let is_visible = self.visible_passages(query.visible);
        let word_scores = self.word_scores(query.terms, &is_visible);
        let similarities = self.similarities(query.vector.as_ref(), &is_visible);
        let scale = query.is_by_both.then(|| {
            let visible = is_visible.iter().filter(|&&is_visible| is_visible).count();
            Scale::new(&word_scores, &similarities, WordIndex::ideal_score(query.terms, visible))
        });
        let min_similarity = query.vector.as_ref().map_or(0.0, |vector| vector.min_similarity);

        let mut ranking = Ranking { hits: Vec::new(), limit: query.limit, score_to_beat: f32::NEG_INFINITY };
        let mut best: Option<Hit> = None;
        let scores = word_scores.iter().zip(&similarities);
        for (passage, (&document, (&words, &similarity))) in self.documents.iter().zip(scores).enumerate() {
            let similarity = Some(similarity).filter(|similarity| !similarity.is_nan());
            if words == 0.0 && similarity.is_none_or(|similarity| similarity < min_similarity) {
                continue;
            }
            let score =
                scale.as_ref().map_or(similarity.unwrap_or(words), |scale| scale.mean(words, similarity));
            if score <= ranking.score_to_beat {
                continue;
            }
            if let Some(finished) = best.take_if(|best| best.document != document) {
                ranking.offer(finished);
            }
            if best.is_none_or(|best| score > best.score) {
                best = Some(Hit { document, passage, score, similarity });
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
        self.documents.iter().copied().map(is_visible).collect()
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
        let mut similarities = vec![f32::NAN; is_visible.len()];
        let Some(VectorQuery { values, model, .. }) = query else { return similarities };
        if let Some(table) =
            self.place_of_table(*model, values.len()).and_then(|place| self.tables.get(place))
        {
            table.compare(&Probe::new(values), is_visible, &mut similarities);
        }
        similarities
    }

    fn place_of_table(&self, model: u16, dimensions: usize) -> Option<usize> {
        self.tables.iter().position(|table| table.model == model && table.dimensions == dimensions)
    }
}

/// Brings both kinds of score to 0..1. Unlike a fusion of ranks, that keeps how far a good match is ahead of the rest.
struct Scale {
    best_words: f32,
    ideal_words: f32,
    least_similar: f32,
    most_similar: f32,
}

impl Scale {
    fn new(word_scores: &[f32], similarities: &[f32], ideal_words: f32) -> Self {
        // A comparison with NaN is false, so those are passed over.
        let higher = |highest: f32, &score: &f32| if score > highest { score } else { highest };
        let lower = |lowest: f32, &score: &f32| if score < lowest { score } else { lowest };
        Self {
            best_words: word_scores.iter().fold(f32::MIN_POSITIVE, higher),
            ideal_words,
            least_similar: similarities.iter().fold(1.0, lower),
            most_similar: similarities.iter().fold(-1.0, higher),
        }
    }

    /// For a passage with no vector, how fully its words match stands in for its similarity.
    fn mean(&self, words: f32, similarity: Option<f32>) -> f32 {
        let range = self.most_similar - self.least_similar;
        let similarity = match similarity {
            Some(similarity) if range > 0.0 => (similarity - self.least_similar) / range,
            Some(_) => 1.0,
            None => (words / self.ideal_words).min(1.0),
        };
        (1.0 - VECTOR_SHARE) * words / self.best_words + VECTOR_SHARE * similarity
    }
}

/// The best hits so far, in order. Of two with the same score, the earlier one wins.
struct Ranking {
    hits: Vec<Hit>,
    limit: usize,
    /// That of the last hit, once there are enough.
    score_to_beat: f32,
}

impl Ranking {
    fn offer(&mut self, hit: Hit) {
        let place = self.hits.partition_point(|better| better.score >= hit.score);
        self.hits.insert(place, hit);
        self.hits.truncate(self.limit);
        if let Some(worst) = self.hits.last().filter(|_| self.hits.len() == self.limit) {
            self.score_to_beat = worst.score;
        }
    }
}
