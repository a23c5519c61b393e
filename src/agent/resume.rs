//! Checks that a run can go on before it takes any of the caller's answers, since each pending id works once.

use crate::error::{Error, Result};
use crate::history::{Branch, CallState, History, Lane, OpenCall};
use crate::run::cannot_resume_without;
use crate::tool::{Action, ToolSet};

/// Checks an agent's or a script's own tools, at any depth. With `may_gain_tools`, a hook can supply others.
pub fn check_resumable(tools: &ToolSet, may_gain_tools: bool, history: &History, lane: &Lane) -> Result<()> {
    let branch = history.lane(lane);
    let children = branch.unfinished_children();
    for side in children.all.iter().filter(|child| child.is_side_lane()) {
        check_resumable(tools, may_gain_tools, history, &side.lane)?;
    }
    for open in branch.open_calls() {
        let action = tools.get(&open.call.name).map(|tool| tool.action());
        match (children.get(&open.call.id), action) {
            (Some(child), Some(Action::RunChild(source))) => {
                let program = source()?;
                program.check()?;
                program.check_resumable(history, &child.lane)?;
            }
            (Some(child), Some(Action::RunScript(sandbox))) => {
                check_resumable(&sandbox.tools, false, history, &child.lane)?;
            }
            // The hook is asked when its agent is resumed.
            _ if may_gain_tools => {}
            (None, action) if action.is_some() || !is_waiting(&open) => {}
            _ => return Err(missing_tool(&open)),
        }
    }
    Ok(())
}

/// Checks the tools that the step has once `before_step` has been asked.
pub fn check_waiting_tools(branch: &Branch, tools: &ToolSet) -> Result<()> {
    let children = branch.unfinished_children();
    for open in branch.open_calls() {
        let needs_tool = is_waiting(&open) || children.get(&open.call.id).is_some();
        if needs_tool && tools.get(&open.call.name).is_none() {
            return Err(missing_tool(&open));
        }
    }
    Ok(())
}

fn is_waiting(open: &OpenCall) -> bool {
    matches!(open.state, CallState::Pending(_) | CallState::Decided(..))
}

fn missing_tool(open: &OpenCall) -> Error {
    cannot_resume_without(&format!("the tool \"{}\"", open.call.name))
}
