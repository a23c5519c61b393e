//! Calls the `on_usage` hooks beside the run's work, one at a time, so that an abort loses no call.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use crate::error::Error;
use crate::host::AsyncFn;
use crate::scope::Scopes;
use crate::usage::UsageReport;
use crate::wait::Flag;

#[derive(Clone)]
pub struct UsageHook {
    /// Hooks with one identity are called once for a request, however many agents above it have them.
    pub identity: u64,
    pub call: AsyncFn<(UsageReport, Scopes), ()>,
}

/// The hooks of one agent or workflow, with the first failure of any.
#[derive(Default)]
pub struct LaneHooks {
    all: RefCell<Vec<UsageHook>>,
    failure: Rc<OnceCell<Error>>,
}

impl LaneHooks {
    pub fn set(&self, hooks: Vec<UsageHook>) {
        self.all.replace(hooks);
    }

    pub fn all(&self) -> Ref<'_, Vec<UsageHook>> {
        self.all.borrow()
    }

    pub fn failure(&self) -> Option<&Error> {
        self.failure.get()
    }
}

#[derive(Default)]
pub struct Meter {
    calls: RefCell<VecDeque<LocalBoxFuture<'static, ()>>>,
    has_calls: Flag,
    /// Whether a call is queued or under way.
    is_busy: Cell<bool>,
    /// Each is set when no call is left.
    waiters: RefCell<Vec<Rc<Flag>>>,
}

impl Meter {
    /// If the call fails, that is the failure of `lane`.
    pub fn push(&self, hook: &UsageHook, input: (UsageReport, Scopes), lane: &LaneHooks) {
        let (call, failure) = (hook.call.clone(), lane.failure.clone());
        let call = async move {
            if let Err(error) = call(input).await {
                failure.get_or_init(|| error);
            }
        };
        self.calls.borrow_mut().push_back(call.boxed_local());
        self.is_busy.set(true);
        self.has_calls.set();
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy.get()
    }

    pub async fn wait_until_idle(&self) {
        if self.is_busy.get() {
            let is_idle = Rc::<Flag>::default();
            self.waiters.borrow_mut().push(is_idle.clone());
            is_idle.wait().await;
        }
    }

    pub async fn keep_calling(&self) -> Infallible {
        loop {
            self.has_calls.wait().await;
            while let Some(call) = self.next_call() {
                call.await;
            }
            self.has_calls.clear();
            self.is_busy.set(false);
            self.waiters.take().iter().for_each(|waiter| waiter.set());
        }
    }

    fn next_call(&self) -> Option<LocalBoxFuture<'static, ()>> {
        self.calls.borrow_mut().pop_front()
    }
}
