//! Checks that a run can go on before it takes any of the caller's answers, since each pending id works once.

use crate::error::{Error, Result};
use crate::history::{Answer, Branch, CallState, Child, History, Lane, OpenCall};
use crate::run::{Decisions, cannot_resume_without};
use crate::tool::{Action, ToolSet};

/// Checks an agent's or a script's own tools, at any depth. With `may_gain_tools`, a hook can supply others.
pub fn check_resumable(
    tools: &ToolSet,
    may_gain_tools: bool,
    history: &History,
    lane: &Lane,
    decisions: &Decisions,
) -> Result<()> {
    let branch = history.lane(lane);
    let children = branch.unfinished_children();
    for side in children.all.iter().filter(|child| child.is_side_lane()) {
        check_resumable(tools, may_gain_tools, history, &side.lane, decisions)?;
    }
    for open in branch.open_calls() {
        let action = tools.get(&open.call.name).map(|tool| tool.action());
        match (children.get(&open.call.id), action) {
            (Some(child), Some(Action::RunChild(source))) => {
                let program = source()?;
                program.check()?;
                program.check_resumable(history, &child.lane, decisions)?;
            }
            (Some(child), Some(Action::RunScript(sandbox))) => {
                check_resumable(&sandbox.tools, false, history, &child.lane, decisions)?;
            }
            // The hook is asked when its agent is resumed.
            _ if may_gain_tools => {}
            (None, Some(_)) => {}
            (child, None) if !needs_tool(&open, child.map(|it| &**it), decisions) => {}
            _ => return Err(missing_tool(&open)),
        }
    }
    Ok(())
}

/// Checks the tools that a child's step has once `before_step` has been asked. The decisions are on record by then,
/// and a call that has none goes on waiting.
pub fn check_waiting_tools(history: &History, branch: &Branch, tools: &ToolSet) -> Result<()> {
    let children = branch.unfinished_children();
    for open in branch.open_calls().iter().filter(|open| tools.get(&open.call.name).is_none()) {
        let child = children.get(&open.call.id);
        if is_accepted(open) || child.is_some_and(|child| has_work_left(history, child)) {
            return Err(missing_tool(open));
        }
    }
    Ok(())
}

/// A child has none only while it is paused on calls that are denied or still wait.
fn has_work_left(history: &History, child: &Child) -> bool {
    let mut is_paused = false;
    for branch in history.unended_under(history.lane(&child.lane)) {
        for open in branch.open_calls() {
            if is_accepted(&open) {
                return true;
            }
            is_paused |= matches!(open.state, CallState::Pending(_) | CallState::Decided(..));
        }
    }
    !is_paused
}

/// A denial needs no tool, and neither do the calls that wait beside it, so that they can be denied one at a time.
fn needs_tool(open: &OpenCall, child: Option<&Child>, decisions: &Decisions) -> bool {
    let denies_any = decisions.iter().any(|(_, decision)| is_denial(&decision.answer));
    let mut accepted = decisions.iter().filter(|(_, decision)| !is_denial(&decision.answer));
    match (&open.state, child) {
        (CallState::Pending(_), _) => !denies_any || accepted.any(|(_, it)| it.call_id == open.call.id),
        (_, Some(child)) => !denies_any || accepted.any(|(lane, _)| lane.is_within(&child.lane)),
        (_, None) => is_accepted(open),
    }
}

fn is_accepted(open: &OpenCall) -> bool {
    matches!(&open.state, CallState::Decided(_, decision) if !is_denial(&decision.answer))
}

fn is_denial(answer: &Answer) -> bool {
    matches!(answer, Answer::Denied(_))
}

fn missing_tool(open: &OpenCall) -> Error {
    cannot_resume_without(&format!("the tool \"{}\"", open.call.name))
}
