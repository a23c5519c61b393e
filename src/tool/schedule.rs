//! Which calls of a step may overlap.

use std::future::poll_fn;
use std::task::Poll;

use futures::future::LocalBoxFuture;

use crate::error::Result;

/// Splits calls, in order, into batches that run one after another. A serial call is a batch of its own.
pub fn batches<T>(calls: &[T], is_serial: impl Fn(&T) -> bool) -> impl Iterator<Item = &[T]> {
    calls.chunk_by(move |earlier, later| !is_serial(earlier) && !is_serial(later))
}

/// Waits for all, or for the first failure, which cancels the rest.
///
/// Every poll reaches every task, which the host's timer relies on. `try_join_all` gives that up in
/// large batches.
pub async fn run_together(mut tasks: Vec<LocalBoxFuture<'_, Result<()>>>) -> Result<()> {
    poll_fn(|waker| {
        let mut unfinished = Vec::new();
        for mut task in tasks.drain(..) {
            if task.as_mut().poll(waker)?.is_pending() {
                unfinished.push(task);
            }
        }
        tasks = unfinished;
        if tasks.is_empty() { Poll::Ready(Ok(())) } else { Poll::Pending }
    })
    .await
}
