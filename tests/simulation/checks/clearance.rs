//! 3. No model, and no tool of its provider, receives data beyond its clearance.
//!
//! The marks in the bytes decide, and no label is read.

use super::Check;
use crate::faulty::{Model, Search};
use crate::marks::Marks;
use crate::stage::Stage;
use crate::tally::Seen;

/// `marks` are those in `body`.
pub fn check(stage: &Stage, model: &Model, body: &str, marks: Marks) {
    stage.count_if(!marks.is_empty(), Seen::MarkedRequest);
    let leaked = marks.without(model.clearance);
    if !leaked.is_empty() {
        stage.fail(Check::Clearance, format!("model{} is not cleared for{leaked}: {body}", model.number));
    }
}

/// `body` offers the search, and `marks` are those in it.
pub fn check_search(stage: &Stage, search: &Search, body: &str, marks: Marks) {
    let leaked = search.clearance.map_or_else(Marks::default, |clearance| marks.without(clearance));
    if !leaked.is_empty() {
        stage.fail(Check::Clearance, format!("the provider's search is not cleared for{leaked}: {body}"));
    }
}
