use agentfold_search::{Analyzer, Index, Vector, word_list};

pub const MODEL: u16 = 0;

/// Each passage is its document, its text and its vector, which may be empty.
pub fn index_of(language: &str, passages: &[(u32, &str, &[f32])]) -> Index {
    let mut index = Index::new(Analyzer::new(language));
    for &(document, _, vector) in passages {
        index.add_passage(document, (!vector.is_empty()).then(|| (MODEL, Vector::new(vector))));
    }
    let numbers: Vec<u32> = (0..passages.len() as u32).collect();
    assert!(index.add_words(&word_list(passages.iter().map(|passage| passage.1)), &numbers));
    index
}
