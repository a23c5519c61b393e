//! The search engine behind `agentfold/memory`. It splits texts into passages, and ranks passages by words, by
//! vectors or by both. It does no I/O, and knows a document only by its number.

// A panic would be a trap, which loses every open index.
#![deny(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unwrap_used
)]

mod hash;

mod unicode;

mod words;

mod terms;

mod postings;

mod word_list;

mod word_index;

mod vector;

mod vector_table;

mod index;

mod markdown;

mod passages;

#[cfg(target_arch = "wasm32")]
mod allocator;

#[cfg(target_arch = "wasm32")]
mod js;

pub use index::{Hit, Index, Query, VectorQuery};
pub use passages::{Passage, split};
pub use terms::{Analyzer, QueryTerm};
pub use vector::Vector;
pub use word_list::word_list;
