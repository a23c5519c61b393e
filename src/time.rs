//! Waiting, on the host's clock.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use crate::host::{Host, Millis};

/// Whether `deadline` has passed. If not, the run will be polled when it has.
pub fn has_passed(host: &dyn Host, deadline: Millis) -> bool {
    let passed = host.now() >= deadline;
    if !passed {
        host.wake_at(deadline);
    }
    passed
}

pub fn deadline(host: &dyn Host, duration: Millis) -> Millis {
    host.now().saturating_add(duration)
}

/// `None` if the deadline comes first. Then `work` is dropped, which cancels it.
pub async fn before<T>(host: &dyn Host, deadline: Millis, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|task| match work.as_mut().poll(task) {
        Poll::Ready(output) => Poll::Ready(Some(output)),
        Poll::Pending if has_passed(host, deadline) => Poll::Ready(None),
        Poll::Pending => Poll::Pending,
    })
    .await
}
