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
            (child, None) if !needs_tool(&open, child.map(|it| &**it), decisions, denies_any(decisions)) => {}
            _ => return Err(missing_tool(&open)),
        }
    }
    Ok(())
}

/// Checks the tools that the step has once `before_step` has been asked. A child's decisions are on record by then,
/// and its calls that have none go on waiting.
pub fn check_waiting_tools(branch: &Branch, tools: &ToolSet, decisions: &Decisions) -> Result<()> {
    let children = branch.unfinished_children();
    let may_wait = !branch.lane().is_main() || denies_any(decisions);
    for open in branch.open_calls() {
        let child = children.get(&open.call.id).map(|it| &**it);
        if tools.get(&open.call.name).is_none() && needs_tool(&open, child, decisions, may_wait) {
            return Err(missing_tool(&open));
        }
    }
    Ok(())
}

/// A denial needs no tool, and neither do the calls that wait beside it, so that they can be denied one at a time.
fn needs_tool(open: &OpenCall, child: Option<&Child>, decisions: &Decisions, may_wait: bool) -> bool {
    let mut accepted = decisions.iter().filter(|(_, decision)| !is_denial(&decision.answer));
    match (&open.state, child) {
        (CallState::Decided(_, decision), _) => !is_denial(&decision.answer),
        (CallState::Pending(_), _) => !may_wait || accepted.any(|(_, it)| it.call_id == open.call.id),
        (_, Some(child)) => !may_wait || accepted.any(|(lane, _)| lane.is_within(&child.lane)),
        (_, None) => false,
    }
}

fn denies_any(decisions: &Decisions) -> bool {
    decisions.iter().any(|(_, decision)| is_denial(&decision.answer))
}

fn is_denial(answer: &Answer) -> bool {
    matches!(answer, Answer::Denied(_))
}

fn missing_tool(open: &OpenCall) -> Error {
    cannot_resume_without(&format!("the tool \"{}\"", open.call.name))
}
