//! A run from its start to its end. However it ends, it leaves a history that the next run can use.

use std::cell::Cell;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::children::close_open_work;
use super::lane_run::LaneRun;
use super::metering::check_metering;
use super::program::{Begun, Program, Runner, StoreNeedSearch};
use super::start::Start;
use super::state::RunState;
use crate::error::{Code, Error, Result};
use crate::event::{Outcome, RunKind, RunResult, Status, Trace};
use crate::history::{Entry, EntryKind, Phase};
use crate::message::{JsonText, Message, SharedMessage};
use crate::scope::Scopes;
use crate::usage::Usage;
use crate::wait::FOREVER;

/// How often a run is resumed after crashes with no progress between them.
const MAX_FRUITLESS_RESUMES: usize = 3;

/// Runs `program` at the top, on the history that `state` has claimed.
pub fn run_top(
    program: Rc<dyn Program>,
    state: Rc<RunState>,
    start: Start,
) -> LocalBoxFuture<'static, Result<RunResult>> {
    if program.kind() == RunKind::Workflow {
        // It has no next step that could read a message.
        state.end_steering();
    }
    let top = LaneRun::top(&state);
    let whole = async move {
        // After an abort here, the run itself ends at its first poll.
        if let Err(error) = top.unless_aborted(FOREVER, prepare(&*program, &top, &start).boxed_local()).await
        {
            return top.state().release().await.and(Err(error));
        }
        run_lane(program, top, start, Scopes::default()).await
    };
    async move { state.with_side_work(whole).await }.boxed_local()
}

/// Runs `program` in a lane from `open_child`, on `input` unless it had begun before a pause or a crash.
pub fn run_child(
    program: Rc<dyn Program>,
    child: &LaneRun,
    input: JsonText,
    scopes: Scopes,
) -> LocalBoxFuture<'static, Result<RunResult>> {
    let has_begun = child.branch().last_message().is_some();
    let start = if has_begun { Start::Resume(Vec::new()) } else { Start::Value(input) };
    run_lane(program, child.clone(), start, scopes)
}

/// Stores what was written to the history outside a run.
pub async fn save(state: &RunState) -> Result<()> {
    let store = async {
        let mut stored = state.lock().await;
        if stored.is_ok() {
            stored = state.flush().await;
        }
        stored.and(state.release().await)
    };
    state.with_side_work(store).await
}

async fn prepare(program: &dyn Program, top: &LaneRun, start: &Start) -> Result<()> {
    let add_program = |search: &mut _| program.find_store_needs(false, search);
    top.refuse_store_needs(&|| Ok(StoreNeedSearch::run(&add_program)?.needs))?;
    if let Start::Resume(decisions) = start
        && top.progress().phase != Phase::Ended
    {
        program.check_resumable(&top.state().history(), top.lane(), decisions)?;
    }
    top.state().lock().await
}

/// The life cycle itself, which is the same at the top and for a child.
fn run_lane(
    program: Rc<dyn Program>,
    run: LaneRun,
    start: Start,
    scopes: Scopes,
) -> LocalBoxFuture<'static, Result<RunResult>> {
    let whole = async move {
        run.trace(|_| Trace::Start(program.kind()));
        run.usage_hooks().set(program.usage_hooks(run.host()));
        let is_continued = matches!(start, Start::Resume(_)) && run.progress().phase != Phase::Ended;
        let (timeout, runner) = (program.timeout(), program.runner(run.clone()));
        let has_begun = Cell::new(false);
        let work = async {
            if runner.begin(start, scopes).await? == Begun::AlreadyComplete {
                return Ok(Status::Completed);
            }
            has_begun.set(true);
            // Of two runs that start from one position, this decides which goes on.
            run.flush().await?;
            check_crashes(&run)?;
            runner.work().await
        };
        let outcome = run.unless_aborted(timeout, work.boxed_local()).await;
        // An `on_usage` hook may have failed, over another lane's request, since this one last looked.
        let status =
            outcome.and_then(|status| check_metering(&run).map(|()| status.unwrap_or(Status::Aborted)));

        let outcome = Outcome::of(status.as_ref().copied());
        let ended = if has_begun.get() { record_end(&run, &*runner, outcome) } else { Ok(()) };
        let result = status.map(|status| read_result(&run, &*runner, status, has_begun.get()));
        let usage = if has_begun.get() || is_continued { run.usage() } else { Usage::default() };
        finish(&run, &*runner, ended.and(result)).await.map_err(|error| error.with_usage(usage))
    };
    whole.boxed_local()
}

/// Frees the history, and then waits for the hooks that an abort must not cut.
async fn finish(run: &LaneRun, runner: &dyn Runner, result: Result<RunResult>) -> Result<RunResult> {
    if run.is_top() {
        run.state().end_steering();
        let released = run.state().release().await;
        run.state().meter().wait_until_idle().await;
        released?;
    }
    let mut result = result?;
    check_metering(run)?;
    runner.after_end(&mut result).await?;
    Ok(result)
}

/// Closes what was cut short, and keeps what `steer` accepted too late for a step.
fn record_end(run: &LaneRun, runner: &dyn Runner, outcome: Outcome) -> Result<()> {
    if outcome != Outcome::Ended(Status::Paused) {
        runner.before_end(close_open_work(run))?;
        run.add_steering()?;
        let mut ending = run.progress().ending_with(outcome);
        ending.is_blocked |= runner.is_input_blocked();
        run.record(EntryKind::RunEnd(Some(ending)));
        return Ok(());
    }
    runner.before_end(false)?;
    if run.is_top() {
        for message in run.state().take_steering() {
            run.record(EntryKind::Steering(SharedMessage::new(Message {
                scopes: run.run_scopes(),
                ..message
            })));
        }
    }
    run.record(EntryKind::RunPause);
    Ok(())
}

fn read_result(run: &LaneRun, runner: &dyn Runner, status: Status, has_begun: bool) -> RunResult {
    let mut result = RunResult { status, pending: run.pending(), ..RunResult::default() };
    // Until a run has begun, the lane's figures are those of the run before it.
    if has_begun || status == Status::Completed {
        result.usage = run.usage();
        runner.fill_in(&mut result);
    }
    result
}

/// A run that takes its process down each time must not be resumed for ever.
fn check_crashes(run: &LaneRun) -> Result<()> {
    if !run.is_top() {
        return Ok(());
    }
    let is_progress = |entry: &Entry| match &entry.kind {
        EntryKind::Decision(_) | EntryKind::StepOutput(_) => true,
        EntryKind::RunPause | EntryKind::RunEnd(_) => entry.lane.is_main(),
        kind => kind.message().is_some(),
    };
    let history = run.state().history();
    let since = history.lineage().take_while(|entry| !is_progress(entry));
    let resumes = since.filter(|entry| entry.lane.is_main() && matches!(entry.kind, EntryKind::RunResume(_)));
    if resumes.count() > MAX_FRUITLESS_RESUMES {
        let message =
            format!("the run crashed again after each of {MAX_FRUITLESS_RESUMES} resumes, and was ended");
        return Err(Error::new(Code::LimitExceeded, message));
    }
    Ok(())
}
