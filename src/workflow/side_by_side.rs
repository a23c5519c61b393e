//! Steps that run at the same time: those of `parallel`, and the items of `map`.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use futures::FutureExt;

use super::data::{Data, NoOutput, StepFuture};
use crate::event::Status;
use crate::wait;

/// Runs up to `concurrency` steps at once, and gives their outputs. `step_at` gives each by its index, until there is
/// none. A failure drops the other steps. One that paused, met a limit or was declined lets them end, since they
/// may have been approved, and makes room for the next.
pub async fn side_by_side<'a>(
    step_at: &dyn Fn(usize) -> Option<StepFuture<'a>>,
    concurrency: usize,
) -> Result<Vec<Rc<Data>>, NoOutput> {
    let outcomes = RefCell::new(Vec::new());
    let declined = OnceCell::new();
    let work_through = || async {
        loop {
            let index = outcomes.borrow().len();
            let Some(step) = step_at(index) else { return Ok(()) };
            outcomes.borrow_mut().push(Err(Status::Aborted));
            let outcome = match step.await {
                Ok(output) => Ok(output),
                Err(NoOutput::Stopped(status)) => Err(status),
                Err(NoOutput::Declined(error)) => {
                    declined.get_or_init(|| error);
                    continue;
                }
                Err(NoOutput::Failed(error)) => return Err(error),
            };
            if let Some(slot) = outcomes.borrow_mut().get_mut(index) {
                *slot = outcome;
            }
        }
    };
    wait::all((0..concurrency).map(|_| work_through().boxed_local()).collect()).await?;

    if let Some(error) = declined.into_inner() {
        return Err(NoOutput::Declined(error));
    }
    let outcomes = outcomes.into_inner();
    // A pause outranks a limit, since only a paused run keeps its calls waiting.
    if outcomes.iter().any(|outcome| matches!(outcome, Err(Status::Paused))) {
        return Err(NoOutput::Stopped(Status::Paused));
    }
    let mut outputs = Vec::new();
    for outcome in &outcomes {
        outputs.push(outcome.clone().map_err(NoOutput::Stopped)?);
    }
    Ok(outputs)
}
