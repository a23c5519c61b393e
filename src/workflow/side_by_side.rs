//! Steps that run at the same time: those of `parallel`, and the items of `map`.

use std::cell::RefCell;

use futures::FutureExt;

use super::data::{NoOutput, StepFuture};
use crate::event::Status;
use crate::message::JsonText;
use crate::scope::Scopes;
use crate::wait;

/// Runs up to `concurrency` of the steps at once, and adds their outputs' labels to `scopes`. A failure drops the
/// other steps. One that paused or met a limit lets them end, and makes room for the next.
pub async fn side_by_side<'a>(
    steps: &mut dyn Iterator<Item = StepFuture<'a>>,
    concurrency: usize,
    scopes: &mut Scopes,
) -> Result<Vec<JsonText>, NoOutput> {
    let (steps, outcomes) = (RefCell::new(steps), RefCell::new(Vec::new()));
    let take_next = || steps.borrow_mut().next();
    let work_through = || async {
        while let Some(step) = take_next() {
            let index = outcomes.borrow().len();
            outcomes.borrow_mut().push(Err(Status::Aborted));
            let outcome = match step.await {
                Ok(output) => Ok(output),
                Err(NoOutput::Stopped(status)) => Err(status),
                Err(NoOutput::Failed(error)) => return Err(error),
            };
            if let Some(slot) = outcomes.borrow_mut().get_mut(index) {
                *slot = outcome;
            }
        }
        Ok(())
    };
    wait::all((0..concurrency).map(|_| work_through().boxed_local()).collect()).await?;

    let outcomes = outcomes.into_inner();
    // A pause outranks a limit, since only a paused run keeps its calls waiting.
    if outcomes.iter().any(|outcome| matches!(outcome, Err(Status::Paused))) {
        return Err(NoOutput::Stopped(Status::Paused));
    }
    let mut values = Vec::new();
    for outcome in outcomes {
        let output = outcome.map_err(NoOutput::Stopped)?;
        scopes.add(&output.scopes);
        values.push(output.value);
    }
    Ok(values)
}
