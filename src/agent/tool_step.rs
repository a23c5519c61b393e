//! A tool as a workflow's step: one call in a lane of its own, which passes the checks that a model's call does.

use std::rc::Rc;

use super::calls::{CallsEnd, run_calls};
use super::config::AgentConfig;
use crate::error::{Code, Error, Result};
use crate::event::{Outcome, RunKind, RunResult, Status, Trace};
use crate::history::{Answer, CallState, Entry, EntryKind, Phase, RunStart, fresh_call_id};
use crate::message::{JsonText, Message, ToolCall, ToolOutput};
use crate::run::{LaneRun, Program};
use crate::scope::Scopes;
use crate::tool::{Action, AgentTool, ToolSet};

pub struct ToolStep {
    tool: Rc<AgentTool>,
    /// That of an agent which has only this tool, and no hooks.
    config: Rc<AgentConfig>,
}

impl ToolStep {
    pub fn new(tool: Rc<AgentTool>) -> Self {
        let tools = ToolSet::default().with(tool.clone()).unwrap_or_default();
        Self { tool, config: Rc::new(AgentConfig { tools, ..AgentConfig::default() }) }
    }

    /// What answers for the tool when a whole workflow is checked.
    pub fn owner(&self) -> &dyn Program {
        &*self.config
    }

    pub fn is_serial(&self) -> bool {
        self.tool.definition().is_serial
    }

    /// Makes the call in `run`, or goes on with the one that is there.
    pub async fn run(&self, run: &LaneRun, args: &JsonText, scopes: &Scopes) -> Result<RunResult> {
        run.trace(|_| Trace::Start(RunKind::Function));
        // Of many items that wait, a resume may answer only one. The others then write nothing.
        let is_pending = run.open_calls().iter().any(|open| matches!(open.state, CallState::Pending(_)));
        if is_pending && run.progress().phase == Phase::Paused {
            return Ok(stopped(run, Status::Paused));
        }
        self.begin(run, args, scopes)?;
        if run_calls(run, &self.config, &self.config.tools, &run.open_calls()).await? == CallsEnd::SomeWait {
            run.record(EntryKind::RunPause);
            return Ok(stopped(run, Status::Paused));
        }
        let output = last_result(run).unwrap_or_else(|| ToolOutput::error("its result is missing"));
        let text = output.value().to_plain_text();
        let is_child = matches!(self.tool.action(), Action::RunChild(_) | Action::RunScript(_));
        let result = match output.is_error() {
            false => {
                RunResult { text, output: Some(output.value().clone()), ..stopped(run, Status::Completed) }
            }
            true if is_child && run.is_over_budget() => stopped(run, Status::BudgetExceeded),
            true => return Err(Error::new(Code::ToolFailed, text)),
        };
        run.record_end(Outcome::Ended(result.status));
        Ok(result)
    }

    /// Whether the caller's last answer in `run` was no approval.
    pub fn was_declined(run: &LaneRun) -> bool {
        let is_declined = |entry: &Rc<Entry>| match &entry.kind {
            EntryKind::Decision(decision) => Some(!matches!(decision.answer, Answer::Approved)),
            _ => None,
        };
        run.branch().entries().find_map(is_declined).unwrap_or_default()
    }

    fn begin(&self, run: &LaneRun, args: &JsonText, scopes: &Scopes) -> Result<()> {
        let (start, earlier_start) = (RunStart::of_script(scopes.clone()), run.progress().start_position);
        if run.branch().last_message().is_none() {
            run.record_start(vec![Message::user(args.to_plain_text())], start)?;
        } else {
            run.record_resume(start, Vec::new());
            // Only a workflow that had ended tries a failed step again.
            let is_new_try = run.progress().start_position != earlier_start;
            if !is_new_try || !self.may_call_again(run) {
                return Ok(());
            }
        }
        let (id, name) = (fresh_call_id(run.host().random()), self.tool.name().to_owned());
        let call = ToolCall { id, name, args: args.as_str().to_owned().into(), given_id: None };
        run.record_calls(vec![call], run.run_scopes());
        Ok(())
    }

    fn may_call_again(&self, run: &LaneRun) -> bool {
        let has_started = run.branch().entries().any(|entry| match &entry.kind {
            EntryKind::Decision(decision) => matches!(decision.answer, Answer::Result(_)),
            kind => matches!(kind, EntryKind::CallStart(_)),
        });
        let has_failed = last_result(run).is_none_or(|output| output.is_error());
        has_failed && (!has_started || self.tool.definition().is_idempotent)
    }
}

fn last_result(run: &LaneRun) -> Option<ToolOutput> {
    Some(ToolOutput::from_result(run.branch().last_message()?.result()?, true))
}

fn stopped(run: &LaneRun, status: Status) -> RunResult {
    RunResult { status, pending: run.pending(), usage: run.usage(), ..RunResult::default() }
}
