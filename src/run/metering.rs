//! Calls the `on_usage` hooks beside the run's work, one at a time, so that an abort loses no call.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::lane_run::LaneRun;
use crate::error::{Error, Result};
use crate::history::fresh_call_id;
use crate::host::AsyncFn;
use crate::scope::Scopes;
use crate::usage::{Usage, UsageReport};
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
}

/// Queues a call of each hook of `run`, and of the runs above it. `scopes` are those of the request.
pub fn report_usage(run: &LaneRun, model: &str, usage: Usage, scopes: &Scopes) {
    let new_id = || fresh_call_id(run.host().random()) + &fresh_call_id(run.host().random());
    let mut report = None;
    let mut called = Vec::new();
    let lanes: Vec<_> = run.ancestry().map(LaneRun::usage_hooks).collect();
    // From the top down, so that a shared hook's failure is that of the highest run which has it.
    for lane in lanes.into_iter().rev() {
        for hook in lane.all.borrow().iter() {
            if !called.contains(&hook.identity) {
                called.push(hook.identity);
                let report = report.get_or_insert_with(|| UsageReport {
                    id: new_id(),
                    model: model.to_owned(),
                    usage,
                });
                run.state().meter().push(hook, (report.clone(), scopes.clone()), &lane.failure);
            }
        }
    }
}

/// Waits for the queued calls, and then does as [`check_metering`].
pub async fn finish_metering(run: &LaneRun) -> Result<()> {
    if run.state().meter().is_busy.get() {
        // A crash during a slow hook should not lose the reply that it is about.
        run.flush().await?;
        run.state().meter().wait_until_idle().await;
    }
    check_metering(run)
}

/// Fails if a hook of `run`, or of a run above it, has failed.
pub fn check_metering(run: &LaneRun) -> Result<()> {
    run.ancestry().find_map(|run| run.usage_hooks().failure.get()).cloned().map_or(Ok(()), Err)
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
    fn push(&self, hook: &UsageHook, input: (UsageReport, Scopes), failure: &Rc<OnceCell<Error>>) {
        let (call, failure) = (hook.call.clone(), failure.clone());
        let call = async move {
            if let Err(error) = call(input).await {
                failure.get_or_init(|| error);
            }
        };
        self.calls.borrow_mut().push_back(call.boxed_local());
        self.is_busy.set(true);
        self.has_calls.set();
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
