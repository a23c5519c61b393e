//! Takes a run up again, from nothing but its entries.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::child::describe_child;
use super::start::Answers;
use super::workflow::{Leaf, Workflow};
use super::{Agent, Desk, Program, Settings};
use crate::error::{Code, Error, Result};
use crate::history::{Branch, CallState, Entry, EntryKind, OpenCall, Phase, Progress, RunStart};
use crate::tool::{self, Work};

/// How often a run is taken up after crashes with no progress between them.
const MAX_FRUITLESS_RESUMES: usize = 3;

impl Desk {
    /// Goes on with a run that was paused or cut by a crash, under the terms that it had. After one that
    /// ended, starts another on the same input, under `fresh` terms. A child gets those only if the top did.
    pub fn take_up(&self, fresh: RunStart, answers: Answers) {
        let Progress { phase, start, end_position, .. } = self.progress();
        let (mut scopes, input_start) = (start.scopes.clone(), start.input_start);
        let top_start = self.ancestry().last().map(|top| top.progress().start_position);
        if phase == Phase::Ended && (self.is_top() || end_position < top_start) {
            scopes.add(&fresh.scopes);
            self.close_calls();
            self.record(EntryKind::RunStart(Rc::new(RunStart { scopes, input_start, ..fresh })));
        } else {
            self.record(EntryKind::RunResume(fresh.scopes));
        }
        for (lane, decision) in answers {
            self.write(|context| context.push(&lane, EntryKind::Decision(decision), self.host()));
        }
    }

    /// A run that takes its process down each time must not be resumed for ever.
    pub fn check_crashes(&self) -> Result<()> {
        if !self.is_top() {
            return Ok(());
        }
        let context = self.session.context.borrow();
        let is_progress = |entry: &Entry| match &entry.kind {
            EntryKind::Decision(_) | EntryKind::StepOutput(_) => true,
            EntryKind::RunPause | EntryKind::RunEnd => entry.lane.is_main(),
            body => body.message().is_some(),
        };
        let since = context.lineage().take_while(|entry| !is_progress(entry));
        let resumes = since
            .filter(|entry| entry.lane.is_main() && matches!(entry.kind, EntryKind::RunResume(_)))
            .count();
        if resumes > MAX_FRUITLESS_RESUMES {
            let message =
                format!("the run crashed again after each of {MAX_FRUITLESS_RESUMES} resumes, and was ended");
            return Err(Error::new(Code::LimitExceeded, message));
        }
        Ok(())
    }
}

impl Agent {
    pub(super) async fn take_up(&self, fresh: RunStart, answers: Answers) -> Result<()> {
        let branch = self.desk.branch();
        let (progress, calls) = (self.desk.progress(), branch.open_calls());
        if progress.phase != Phase::Ended && progress.start.input.is_some() {
            return Err(Error::new(
                Code::InvalidInput,
                "this context's last run is a workflow's: resume that",
            ));
        }
        if progress.phase != Phase::Ended && !calls.is_empty() {
            // Tools are functions and cannot be stored, so the step's own are asked for again.
            let offered = self.before_step(progress.steps).await?.offered();
            let children = branch.unfinished_children().all;
            let needs_tool =
                |open: &&OpenCall| is_waiting(open) || children.iter().any(|it| it.id == open.call.id);
            let mut needed = calls.iter().filter(needs_tool);
            if let Some(open) = needed.find(|open| tool::find(&offered, &open.call.name).is_none()) {
                return Err(missing_tool(open));
            }
            self.offered.replace(offered);
        }
        self.desk.take_up(fresh, answers);
        Ok(())
    }
}

impl Program {
    /// Fails unless every call that waits, at any depth, still has its tool.
    pub(super) fn check_tools<'a>(
        &'a self,
        desk: &'a Desk,
        branch: Branch,
    ) -> LocalBoxFuture<'a, Result<()>> {
        match self {
            Self::Agent(settings) => check_agent(settings, desk, branch).boxed_local(),
            Self::Workflow(workflow) => check_workflow(workflow, desk, branch).boxed_local(),
        }
    }
}

async fn check_agent(settings: &Settings, desk: &Desk, branch: Branch) -> Result<()> {
    let children = branch.unfinished_children().all;
    for open in branch.open_calls() {
        let child = children.iter().find(|child| child.id == open.call.id);
        let work = tool::find(&settings.tools, &open.call.name).map(|tool| tool.work);
        match (child, work) {
            (Some(child), Some(Work::Child(describe))) => {
                let program = describe_child(desk.host(), describe).await?;
                let branch = desk.session.context.borrow().lane(&child.lane);
                program.check_tools(desk, branch).await?;
            }
            // The hook may supply it, and is asked when its agent is taken up.
            _ if settings.hooks.before_step.is_some() => {}
            (None, work) if work.is_some() || !is_waiting(&open) => {}
            _ => return Err(missing_tool(&open)),
        }
    }
    Ok(())
}

async fn check_workflow(workflow: &Workflow, desk: &Desk, branch: Branch) -> Result<()> {
    for child in branch.unfinished_children().all {
        match workflow.leaf_at(&child.key) {
            Some(Leaf::Agent(settings)) => {
                let program = Program::Agent(settings.clone());
                let branch = desk.session.context.borrow().lane(&child.lane);
                program.check_tools(desk, branch).await?;
            }
            Some(Leaf::Function(_)) => {}
            None => return Err(missing(&format!("the step at {}", child.key))),
        }
    }
    Ok(())
}

fn is_waiting(open: &OpenCall) -> bool {
    matches!(open.state, CallState::Pending(_) | CallState::Decided(..))
}

fn missing_tool(open: &OpenCall) -> Error {
    missing(&format!("the tool \"{}\"", open.call.name))
}

fn missing(what: &str) -> Error {
    Error::new(Code::InvalidConfig, format!("the run cannot go on without {what}: pass it again"))
}
