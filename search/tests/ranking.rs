use agentfold_search::{Analyzer, Hit, Index, Query, Vector, VectorQuery};

const MODEL: u16 = 0;

/// Each passage is its document, its text and its vector, which may be empty.
fn index_of(passages: &[(u32, &str, &[f32])]) -> Index {
    let mut index = Index::new(Analyzer::new(""));
    for &(document, text, vector) in passages {
        index.add(document, text, (!vector.is_empty()).then(|| (MODEL, Vector::new(vector))));
    }
    index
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
fn both_is_the_mean_of_the_scaled_scores_and_a_passage_without_a_vector_goes_by_its_words() {
    let index = index_of(&[
        (0, "fox", &[0.0, 1.0]),
        (1, "hen", &[0.6, 0.8]),
        (2, "fox", &[]),
        (3, "owl", &[1.0, 0.0]),
    ]);
    assert_eq!(
        scores(&search(&index, "fox", &[1.0, 0.0], -1.0, &[1, 1, 0, 1])),
        [(0, 0.5), (3, 0.5), (1, 0.3)]
    );
    assert_eq!(scores(&search(&index, "fox", &[1.0, 0.0], 0.7, &[1; 4])), [(2, 1.0), (0, 0.5), (3, 0.5)]);
    assert_eq!(scores(&search(&index, "", &[1.0, 0.0], 0.5, &[1; 4])), [(3, 1.0), (1, 0.6)]);
}

#[test]
fn another_models_vector_is_not_compared() {
    let mut index = index_of(&[(0, "", &[0.0, 1.0])]);
    index.add(1, "", Some((MODEL + 1, Vector::new(&[1.0, 0.0]))));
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
fn passages_far_apart_are_found() {
    let mut index = Index::new(Analyzer::new(""));
    for document in 0..20_000 {
        index.add(document, if [0, 200, 19_999].contains(&document) { "fox" } else { "" }, None);
    }
    let hits = search(&index, "fox", &[], -1.0, &[1; 20_000]);
    assert_eq!(hits.iter().map(|hit| hit.document).collect::<Vec<_>>(), [0, 200, 19_999]);
}
