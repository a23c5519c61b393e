//! Tells the `on_usage` hooks of a run, and of the runs above it, what each request used.

use super::lane_run::LaneRun;
use crate::error::Result;
use crate::history::fresh_call_id;
use crate::json::fingerprint;
use crate::scope::Scopes;
use crate::usage::{Usage, UsageReport};

/// Queues a call of each hook of `run`, and of the runs above it. `scopes` are those of the request.
///
/// A reply with a `resume_id` can be read again after a crash, so its report has the same id each time.
pub fn report_usage(run: &LaneRun, model: &str, usage: Usage, scopes: &Scopes, resume_id: Option<&str>) {
    let half = |seed| {
        fresh_call_id(resume_id.map_or_else(|| run.host().random(), |id| fingerprint(seed, id.as_bytes())))
    };
    let new_id = || half(1) + &half(2);
    let mut report = None;
    let mut called = Vec::new();
    let lanes: Vec<_> = run.ancestry().map(LaneRun::usage_hooks).collect();
    // From the top down, so that a shared hook's failure is that of the highest run which has it.
    for lane in lanes.into_iter().rev() {
        for hook in lane.all().iter() {
            if !called.contains(&hook.identity) {
                called.push(hook.identity);
                let report = report.get_or_insert_with(|| UsageReport {
                    id: new_id(),
                    model: model.to_owned(),
                    usage,
                });
                run.state().meter().push(hook, (report.clone(), scopes.clone()), lane);
            }
        }
    }
}

/// Waits for the queued calls, and then does as [`check_metering`].
pub async fn finish_metering(run: &LaneRun) -> Result<()> {
    if run.state().meter().is_busy() {
        // A crash during a slow hook should not lose the reply that it is about.
        run.flush().await?;
        run.state().meter().wait_until_idle().await;
    }
    check_metering(run)
}

/// Fails if a hook of `run`, or of a run above it, has failed.
pub fn check_metering(run: &LaneRun) -> Result<()> {
    run.ancestry().find_map(|run| run.usage_hooks().failure()).cloned().map_or(Ok(()), Err)
}
