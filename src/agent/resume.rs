//! Takes a run up again, from nothing but its entries.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::child::describe_child;
use super::start::Answers;
use super::workflow::{Leaf, Workflow};
use super::{Agent, Desk, Program, Settings};
use crate::context::{Body, Branch, CallState, Entry, OpenCall, Phase, Progress, Terms};
use crate::error::{Code, Error, Result};
use crate::host::Host;
use crate::tool::{self, Work};

/// How often a run is taken up after crashes with no progress between them.
const MAX_FRUITLESS_RESUMES: usize = 3;

impl Desk {
    /// Goes on with a run that was paused or cut by a crash, under the terms that it had. After one that
    /// ended, starts another on the same input, under `fresh` terms. A child gets those only if the top did.
    pub fn take_up(&self, fresh: Terms, answers: Answers) {
        let Progress { phase, terms: Terms { mut scopes, input_start, .. }, .. } = self.progress();
        if phase == Phase::Ended && !self.branch().has_ended_within_run() {
            scopes.add(&fresh.scopes);
            self.close_calls();
            self.record(Body::RunStart(Rc::new(Terms { scopes, input_start, ..fresh })));
        } else {
            self.record(Body::RunResume(fresh.scopes));
        }
        for (lane, decision) in answers {
            self.write(|context| context.push(&lane, Body::Decision(decision), self.host()));
        }
    }

    /// A run that takes its process down each time must not be resumed for ever.
    pub fn check_crashes(&self) -> Result<()> {
        if !self.is_top() {
            return Ok(());
        }
        let branch = self.branch();
        let is_progress = |entry: &Entry| match &entry.body {
            Body::Decision(_) | Body::StepOutput(_) => true,
            Body::RunPause | Body::RunEnd => entry.lane.is_main(),
            body => body.message().is_some(),
        };
        let since = branch.all_entries().take_while(|entry| !is_progress(entry));
        let resumes =
            since.filter(|entry| entry.lane.is_main() && matches!(entry.body, Body::RunResume(_))).count();
        if resumes > MAX_FRUITLESS_RESUMES {
            let message =
                format!("the run crashed again after each of {MAX_FRUITLESS_RESUMES} resumes, and was ended");
            return Err(Error::new(Code::LimitExceeded, message));
        }
        Ok(())
    }
}

impl Agent {
    pub(super) async fn take_up(&self, fresh: Terms, answers: Answers) -> Result<()> {
        let branch = self.desk.branch();
        let (progress, calls) = (self.desk.progress(), branch.open_calls());
        if progress.phase != Phase::Ended && progress.terms.input.is_some() {
            return Err(Error::new(
                Code::InvalidInput,
                "this context's last run is a workflow's: resume that",
            ));
        }
        if progress.phase != Phase::Ended && !calls.is_empty() {
            // Tools are functions and cannot be stored, so the step's own are asked for again.
            let offered = self.before_step(progress.steps).await?.offered();
            let children = branch.unfinished_children();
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
        host: &'a dyn Host,
        branch: Branch,
    ) -> LocalBoxFuture<'a, Result<()>> {
        match self {
            Self::Agent(settings) => check_agent(settings, host, branch).boxed_local(),
            Self::Workflow(workflow) => check_workflow(workflow, host, branch).boxed_local(),
        }
    }
}

async fn check_agent(settings: &Settings, host: &dyn Host, branch: Branch) -> Result<()> {
    let children = branch.unfinished_children();
    for open in branch.open_calls() {
        let child = children.iter().find(|child| child.id == open.call.id);
        let work = tool::find(&settings.tools, &open.call.name).map(|tool| tool.work);
        match (child, work) {
            (Some(child), Some(Work::Child(describe))) => {
                let program = describe_child(host, describe).await?;
                program.check_tools(host, branch.in_lane(child.lane.clone())).await?;
            }
            // The hook may supply it, and is asked when its agent is taken up.
            _ if settings.hooks.before_step.is_some() => {}
            (None, work) if work.is_some() || !is_waiting(&open) => {}
            _ => return Err(missing_tool(&open)),
        }
    }
    Ok(())
}

async fn check_workflow(workflow: &Workflow, host: &dyn Host, branch: Branch) -> Result<()> {
    for child in branch.unfinished_children() {
        match workflow.leaf_at(&child.key) {
            Some(Leaf::Agent(settings)) => {
                let program = Program::Agent(settings.clone());
                program.check_tools(host, branch.in_lane(child.lane.clone())).await?;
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
