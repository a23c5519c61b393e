//! What refusals have shown about each model, so that its later requests do not fail first.
//!
//! A model's options may be read anew for each run, so this outlives the [`Model`](super::Model). It is only a cache.

use std::cell::RefCell;

use crate::host::Millis;

const MAX_FACTS: usize = 256;
/// A server can be given another model under the same name.
const LIFETIME: Millis = 60 * 60 * 1000;

thread_local! {
    /// Oldest first.
    static FACTS: RefCell<Vec<Fact>> = const { RefCell::new(Vec::new()) };
}

struct Fact {
    model: u64,
    /// A JSON object of `Compat`'s fields.
    fields: String,
    date: Millis,
}

/// Oldest first.
pub fn facts_about(model: u64, date: &dyn Fn() -> Millis) -> Vec<String> {
    FACTS.with_borrow(|facts| {
        let holds = |fact: &&Fact| fact.model == model && date().saturating_sub(fact.date) < LIFETIME;
        facts.iter().filter(holds).map(|fact| fact.fields.clone()).collect()
    })
}

pub fn remember(model: u64, fields: &str, date: Millis) {
    FACTS.with_borrow_mut(|facts| {
        // Runs that overlap all learn the same.
        facts.retain(|fact| fact.model != model || fact.fields != fields);
        if facts.len() == MAX_FACTS {
            facts.remove(0);
        }
        facts.push(Fact { model, fields: fields.to_owned(), date });
    });
}
