//! The start and the end of a child, which is a sub-agent, a script or a workflow's step. However it ends, it leaves
//! nothing open, and the reader is told.

use std::rc::Rc;

use super::lane_run::LaneRun;
use crate::error::{Code, Error, Result};
use crate::event::{Event, Outcome, RunResult, Status};
use crate::history::{Child, EntryKind, MAX_NESTING, Phase, Progress, UnfinishedChildren, fresh_call_id};
use crate::message::ToolOutput;

/// A sub-agent has the id of its call and an empty `key`, and a step has only a key. A child that is among `begun`
/// gets the lane that it had.
pub fn open_child(
    parent: &LaneRun,
    begun: &UnfinishedChildren,
    call_id: Option<&str>,
    key: &str,
    name: &str,
) -> Result<LaneRun> {
    if parent.ancestry().count() > MAX_NESTING {
        return Err(Error::new(
            Code::LimitExceeded,
            format!("agents cannot nest over {MAX_NESTING} levels deep"),
        ));
    }
    let child = begun.get(call_id.unwrap_or(key)).cloned().unwrap_or_else(|| {
        let fresh = fresh_call_id(parent.host().random());
        let child = Rc::new(Child {
            lane: parent.lane().child(&fresh),
            id: call_id.map_or(fresh, str::to_owned),
            key: key.to_owned(),
            name: name.to_owned(),
        });
        parent.record(EntryKind::Child(child.clone()));
        child
    });
    parent.state().note_child_started(&child.lane);
    Ok(parent.of_child(&child))
}

/// For the calls that the script `name` makes while others of its calls are open.
pub fn open_side_lane(script: &LaneRun, name: &str) -> Result<LaneRun> {
    open_child(script, &UnfinishedChildren::default(), Some(""), "calls", name)
}

/// Gives the child's last event.
pub fn end_child(child: &LaneRun, outcome: &Result<RunResult>) {
    child.state().note_child_ended(child.lane());
    let ended = Outcome::of(outcome.as_ref().map(|result| result.status));
    if outcome.is_err() {
        // A hook can fail it after it has paused, or before it is resumed.
        close_run(child, ended);
    }
    let Progress { phase, ending, .. } = child.progress();
    if phase == Phase::Ended && ending.is_none() {
        // It is a function, which records no start, or an agent that did not get as far as its start.
        child.record_end(ended);
    }
    child.emit(match outcome {
        Ok(result) => Event::Done(Box::new(result.clone())),
        Err(error) => Event::Error(error.clone()),
    });
}

/// Ends a child that was dropped or is paused, and so cannot do that itself.
pub fn abort_child(child: &LaneRun) {
    let (steps, usage) = (child.progress().steps, child.usage());
    let was_running = child.state().note_child_ended(child.lane());
    if close_run(child, Outcome::Ended(Status::Aborted)) || was_running {
        end_child(child, &Ok(RunResult { status: Status::Aborted, steps, usage, ..RunResult::default() }));
    }
}

/// Aborts the run's children, and gives each open call the result that is true of it. Returns whether there was one.
pub fn close_open_work(run: &LaneRun) -> bool {
    for child in run.branch().unfinished_children().all {
        abort_child(&run.of_child(&child));
    }
    let calls = run.branch().open_calls();
    let had_calls = !calls.is_empty();
    run.close_calls();
    for open in calls {
        run.emit(Event::ToolResult { output: ToolOutput::error(open.closing_text()), call: open.call });
    }
    had_calls
}

/// Returns whether the run had not ended yet.
fn close_run(run: &LaneRun, outcome: Outcome) -> bool {
    let is_open = run.progress().phase != Phase::Ended;
    if is_open {
        close_open_work(run);
        run.record_end(outcome);
    }
    is_open
}
