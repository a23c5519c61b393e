//! Polls a future only when its waker was called.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use super::World;

pub struct WakeFlag(AtomicBool);

impl Wake for WakeFlag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl WakeFlag {
    /// It starts set, for the first poll.
    pub fn new() -> Arc<Self> {
        Arc::new(Self(AtomicBool::new(true)))
    }

    pub fn poll_while_woken(self: &Arc<Self>, mut poll: impl FnMut(&mut Context)) {
        while self.0.swap(false, Ordering::Relaxed) {
            poll(&mut Context::from_waker(&Waker::from(self.clone())));
        }
    }
}

impl World {
    /// Runs a future to its end, and moves the clock whenever nothing is woken.
    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        let (mut future, flag) = (std::pin::pin!(future), WakeFlag::new());
        let mut state = Poll::Pending;
        loop {
            flag.poll_while_woken(|task| {
                if state.is_pending() {
                    state = future.as_mut().poll(task);
                }
            });
            match state {
                Poll::Ready(output) => return output,
                Poll::Pending => self.advance(),
            }
        }
    }
}
