//! A script within the life cycle that it shares with agents.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;

use super::resume::check_resumable;
use super::script_call::ScriptCall;
use super::script_run::run_script;
use crate::error::{Code, Error, Result};
use crate::event::{Outcome, RunKind, RunResult, Status};
use crate::history::{History, Lane, RunStart};
use crate::host::{Host, Millis};
use crate::message::{JsonText, Message};
use crate::run::{Begun, Decisions, LaneRun, Program, Runner, Start, StoreNeedSearch, UsageHook};
use crate::scope::Scopes;
use crate::wait::FOREVER;

impl Program for ScriptCall {
    fn kind(&self) -> RunKind {
        RunKind::Script
    }

    fn timeout(&self) -> Millis {
        FOREVER
    }

    fn scopes(&self) -> &Scopes {
        &self.config.scopes
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn check_resumable(&self, history: &History, lane: &Lane, decisions: &Decisions) -> Result<()> {
        check_resumable(&self.sandbox.tools, false, history, lane, decisions)
    }

    fn find_store_needs(&self, _: bool, search: &mut StoreNeedSearch) {
        self.sandbox.tools.find_store_needs(true, search);
    }

    /// It makes no request, and the agent's hooks hear of those of its sub-agents.
    fn usage_hooks(&self, _: &Rc<dyn Host>) -> Vec<UsageHook> {
        Vec::new()
    }

    fn runner(self: Rc<Self>, run: LaneRun) -> Box<dyn Runner> {
        Box::new(ScriptRunner { call: self, run, output: RefCell::default() })
    }
}

struct ScriptRunner {
    call: Rc<ScriptCall>,
    run: LaneRun,
    output: RefCell<Option<JsonText>>,
}

#[async_trait(?Send)]
impl Runner for ScriptRunner {
    async fn begin(&self, start: Start, scopes: Scopes) -> Result<Begun> {
        // A crash came between its end and its call's result. A replay might get further than it had.
        if self.run.progress().ending.is_some_and(|it| it.outcome != Outcome::Ended(Status::Completed)) {
            return Err(Error::new(
                Code::ToolFailed,
                "The script failed, and its error was lost in a crash.",
            ));
        }
        let fresh = RunStart::of_script(scopes);
        match start {
            Start::Resume(decisions) => self.run.record_resume(fresh, decisions),
            _ => self.run.record_start(vec![Message::user(self.call.code.clone())], fresh)?,
        }
        Ok(Begun::Working)
    }

    async fn work(&self) -> Result<Status> {
        match run_script(&self.run, &self.call).await? {
            None => Ok(Status::Paused),
            Some(end) if end.is_error() => Err(Error::new(Code::ToolFailed, end.value().to_plain_text())),
            Some(end) => {
                self.output.replace(Some(end.value().clone()));
                Ok(Status::Completed)
            }
        }
    }

    fn before_end(&self, _: bool) -> Result<()> {
        Ok(())
    }

    fn fill_in(&self, result: &mut RunResult) {
        result.output = self.output.take();
    }
}
