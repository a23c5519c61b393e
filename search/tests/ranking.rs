mod support;

use agentfold_search::{Analyzer, Hit, Index, Query, Vector, VectorQuery, word_list};
use support::MODEL;

fn index_of(passages: &[(u32, &str, &[f32])]) -> Index {
    support::index_of("", passages)
}

fn search(index: &Index, words: &str, values: &[f32], min_similarity: f32, visible: &[u8]) -> Vec<Hit> {
    let terms = Analyzer::new("").query_terms(words);
    let vector = (!values.is_empty()).then_some(VectorQuery { values, model: MODEL, min_similarity });
    let is_by_both = vector.is_some() && !terms.is_empty();
    index.search(&Query { terms: &terms, vector, is_by_both, visible, limit: 3 })
}

fn scores(hits: &[Hit]) -> Vec<(u32, f32)> {
    hits.iter().map(|hit| (hit.document, (hit.score * 100.0).round() / 100.0)).collect()
}

#[test]
fn words_are_scored_by_bm25() {
    let index = index_of(&[(0, "x1 x1 x2 x3", &[]), (1, "x2", &[]), (2, "x1", &[])]);
    // The term is in two of three passages, whose mean length is two words.
    let rarity = (1.0_f32 + 1.5 / 2.5).ln();
    let bm25 = |count: f32, length: f32| rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / 2.0));

    let hits = search(&index, "x1", &[], -1.0, &[1; 3]);
    assert_eq!(hits.iter().map(|hit| hit.document).collect::<Vec<_>>(), [2, 0]);
    assert!((hits[0].score - bm25(1.0, 1.0)).abs() < 1e-5);
    assert!((hits[1].score - bm25(2.0, 4.0)).abs() < 1e-5);
}

#[test]
fn a_hidden_document_changes_no_score() {
    let shown: [(u32, &str, &[f32]); 2] = [(0, "red fox", &[1.0, 0.2]), (1, "red red hen", &[0.5, 1.0])];
    let with_hidden = index_of(&[shown[0], shown[1], (2, "fox fox", &[-1.0, 0.0])]);
    for vector in [&[][..], &[1.0, 0.0]] {
        let alone = search(&index_of(&shown), "red fox", vector, -1.0, &[1, 1]);
        assert_eq!(search(&with_hidden, "red fox", vector, -1.0, &[1, 1, 0]), alone);
    }
}

#[test]
fn a_document_is_found_once_by_its_best_passage_and_only_the_best_documents_are() {
    let texts = [
        (0, "fox hen"),
        (0, "fox"),
        (0, "fox hen owl"),
        (1, "fox a1 a2"),
        (2, "fox a1"),
        (3, "fox a1 a2 a3"),
    ];
    let index = index_of(&texts.map(|(document, text)| (document, text, &[][..])));
    let hits = search(&index, "fox", &[], -1.0, &[1; 4]);
    assert_eq!(
        hits.iter().map(|hit| (hit.document, hit.passage)).collect::<Vec<_>>(),
        [(0, 1), (2, 4), (1, 3)]
    );
}

#[test]
fn both_is_a_mean_of_the_scaled_scores_and_a_passage_without_a_vector_goes_by_its_words() {
    let index = index_of(&[
        (0, "fox", &[0.0, 1.0]),
        (1, "hen", &[0.6, 0.8]),
        (2, "fox", &[]),
        (3, "owl", &[1.0, 0.0]),
    ]);
    assert_eq!(
        scores(&search(&index, "fox", &[1.0, 0.0], -1.0, &[1, 1, 0, 1])),
        [(3, 0.6), (0, 0.4), (1, 0.36)]
    );
    assert_eq!(scores(&search(&index, "fox", &[1.0, 0.0], 0.7, &[0, 1, 1, 1])), [(2, 1.0), (3, 0.6)]);
    // It has only a quarter of this query.
    let weak = search(&index, "fox elk emu yak", &[1.0, 0.0], 0.7, &[0, 1, 1, 1]);
    assert_eq!(scores(&weak), [(3, 0.6), (2, 0.55)]);
    assert_eq!(scores(&search(&index, "", &[1.0, 0.0], 0.5, &[1; 4])), [(3, 1.0), (1, 0.6)]);
}

#[test]
fn another_models_vector_is_not_compared() {
    let mut index = index_of(&[(0, "", &[0.0, 1.0])]);
    index.add_passage(1, Some((MODEL + 1, Vector::new(&[1.0, 0.0]))));
    assert_eq!(scores(&search(&index, "", &[1.0, 0.0], -1.0, &[1, 1])), [(0, 0.0)]);
}

#[test]
fn a_similarity_is_the_cosine_at_any_scale_and_does_not_overflow() {
    for (dimensions, scale) in [(3, 1e-30), (384, 1.0), (16_000, 1e30)] {
        let vector = vec![scale; dimensions];
        let index = index_of(&[(0, "", &vector), (1, "", &vec![0.0; dimensions])]);
        assert_eq!(scores(&search(&index, "", &vector, -1.0, &[1, 1])), [(0, 1.0), (1, 0.0)]);
    }
}

#[test]
fn a_vector_is_read_back_and_found_in_any_block() {
    let vector_of =
        |number: u32| Vec::from_iter((0..1000).map(|place| if place == number { 1.0 } else { 0.0 }));
    let mut index = index_of(&[(1000, "no vector", &[])]);
    (0..1000).for_each(|number| index.add_passage(number, Some((MODEL, Vector::new(&vector_of(number))))));
    for number in [0, 262, 263, 999] {
        assert_eq!(index.vector(number + 1).unwrap().to_bytes(), Vector::new(&vector_of(number)).to_bytes());
        assert_eq!(scores(&search(&index, "", &vector_of(number), 0.5, &[1; 1001])), [(number, 1.0)]);
    }
    assert!(index.vector(0).is_none());
}

#[test]
fn passages_far_apart_are_found() {
    let text_of = |document| if [0, 200, 19_999].contains(&document) { "fox" } else { "" };
    let index = index_of(&Vec::from_iter((0..20_000).map(|document| (document, text_of(document), &[][..]))));
    let hits = search(&index, "fox", &[], -1.0, &[1; 20_000]);
    assert_eq!(hits.iter().map(|hit| hit.document).collect::<Vec<_>>(), [0, 200, 19_999]);
}

#[test]
fn a_word_list_adds_to_earlier_ones_and_can_leave_passages_out() {
    let mut index = index_of(&[(0, "fox hen", &[])]);
    index.add_passage(1, None);
    assert!(index.add_words(&word_list(["fox hen", "fox 狐狸"]), &[u32::MAX, 1]));
    let at_once = index_of(&[(0, "fox hen", &[]), (1, "fox 狐狸", &[])]);
    for query in ["fox", "hen", "狐狸"] {
        assert_eq!(search(&index, query, &[], -1.0, &[1, 1]), search(&at_once, query, &[], -1.0, &[1, 1]));
    }
}

#[test]
fn a_damaged_word_list_causes_no_panic() {
    let list = word_list(["fox hen 狐狸", "hen"]);
    assert!(!index_of(&[]).add_words(&list[..list.len() - 1], &[0, 1]));
    for seed in 0..2000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut damaged = list.clone();
        damaged[random.usize(..list.len())] = random.u8(..);
        let mut index = index_of(&[(0, "", &[]), (1, "", &[])]);
        index.add_words(&damaged, &[0, 1]);
        assert!(search(&index, "fox hen", &[], -1.0, &[1, 1]).len() <= 2);
    }
}
