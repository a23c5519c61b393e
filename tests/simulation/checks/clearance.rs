//! 3. No model receives data beyond its clearance. The marks in the bytes decide, and no label is read.

use super::Check;
use crate::faulty::Model;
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
