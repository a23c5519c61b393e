//! The loop. It keeps little state of its own: what to do next is read from the history.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;

use super::calls::{CallsEnd, run_calls};
use super::config::AgentConfig;
use super::hook_chain::limit_hook;
use super::hooks::HookName;
use super::imported::missing_labels;
use super::input::start_on;
use super::output::read_earlier_output;
use super::resume::{check_resumable, check_waiting_tools};
use super::step::{ask_model, plan_step};
use crate::error::{Code, Error, Result};
use crate::event::{RunKind, RunResult, Status};
use crate::history::{History, Lane, OpenCall, Phase, RunStart};
use crate::host::{Host, Millis};
use crate::message::{FinishReason, JsonText, Message};
use crate::run::{
    Begun, Decisions, LaneRun, Program, Runner, Start, StoreNeedSearch, UsageHook, finish_metering,
};
use crate::scope::Scopes;
use crate::tool::ToolSet;

struct AgentLoop {
    run: LaneRun,
    config: Rc<AgentConfig>,
    /// The tools of the current step, which a hook can change.
    tools: RefCell<ToolSet>,
    /// Whether the reader has seen the start of a step, and not its end.
    is_in_step: Cell<bool>,
    /// Whether a hook asked for the run to end.
    is_stopped: Cell<bool>,
    /// The value of the last reply, if this process checked that against the output schema.
    output: RefCell<Option<JsonText>>,
}

enum NextAction {
    AskModel,
    RunCalls(Vec<OpenCall>),
    Stop(Status),
}

#[async_trait(?Send)]
impl Runner for AgentLoop {
    async fn begin(&self, start: Start, mut scopes: Scopes) -> Result<Begun> {
        scopes.add(&self.config.scopes);
        scopes.add(&missing_labels(&self.run.branch(), &self.config.tools));
        let input = match start {
            Start::Messages(input) => input,
            Start::Value(value) => vec![Message::user(value.to_plain_text())],
            Start::Resume(_) if self.has_final_answer()? => return Ok(Begun::AlreadyComplete),
            Start::Resume(decisions) => return self.resume(decisions, scopes).await.map(|()| Begun::Working),
        };
        start_on(&self.run, &self.config, input, self.run_start(scopes)).await.map(|()| Begun::Working)
    }

    async fn work(&self) -> Result<Status> {
        let start = self.run.progress().start;
        if start.block.is_some() {
            self.run.emit_all(start.block_events());
            return Ok(Status::Completed);
        }
        loop {
            match self.next_action() {
                NextAction::AskModel => self.take_step().await?,
                NextAction::RunCalls(calls) => {
                    let tools = self.tools.borrow().clone();
                    let end = run_calls(&self.run, &self.config, &tools, &calls).await?;
                    self.end_step();
                    if end == CallsEnd::SomeWait {
                        return Ok(Status::Paused);
                    }
                }
                NextAction::Stop(status) => return Ok(status),
            }
        }
    }

    fn before_end(&self, had_open_calls: bool) -> Result<()> {
        if had_open_calls {
            self.end_step();
        }
        Ok(())
    }

    fn fill_in(&self, result: &mut RunResult) {
        let branch = self.run.branch();
        // The answer may be older than this run, if the run was resumed after it.
        let answer = branch.last_message().filter(|_| self.has_answered(result));
        self.run.progress().fill_in(result, answer);
        result.output = self.output.take().filter(|_| result.status == Status::Completed);
    }

    async fn after_end(&self, result: &mut RunResult) -> Result<()> {
        if self.has_answered(result) && result.output.is_none() {
            result.output = read_earlier_output(&self.run, &self.config, &result.text).await;
        }
        if !self.config.hooks.has(HookName::AfterRun) {
            return Ok(());
        }
        let (context, timeout) = (self.config.hook_context(&self.run), self.config.call_timeout());
        for hooks in self.config.hooks.with(HookName::AfterRun) {
            limit_hook("afterRun", &**self.run.host(), timeout, hooks.after_run(result, &context)).await?;
        }
        Ok(())
    }
}

impl AgentLoop {
    fn next_action(&self) -> NextAction {
        let calls = self.run.open_calls();
        if !calls.is_empty() {
            return NextAction::RunCalls(calls);
        }
        let progress = self.run.progress();
        let is_finished =
            progress.last_reply.is_some_and(|(_, info)| info.finish != FinishReason::Unfinished);
        let has_answer =
            is_finished && self.run.branch().last_message().is_some_and(|it| it.assistant().is_some());
        if self.is_stopped.get() || (has_answer && !self.run.is_steered()) {
            NextAction::Stop(Status::Completed)
        } else if progress.steps >= progress.start.max_steps {
            NextAction::Stop(Status::MaxSteps)
        } else if self.run.is_over_budget() {
            NextAction::Stop(Status::BudgetExceeded)
        } else {
            NextAction::AskModel
        }
    }

    async fn take_step(&self) -> Result<()> {
        if self.run.is_top() {
            self.run.add_steering()?;
        }
        self.run.flush().await?;
        let plan = plan_step(&self.run, &self.config, self.run.progress().steps + 1).await?;
        if plan.stops {
            self.is_stopped.set(true);
            return Ok(());
        }
        self.tools.replace(plan.callable_tools());
        if let Some(reply) = ask_model(&self.run, &self.config, &plan).await? {
            self.output.replace(reply.output);
            self.is_in_step.set(true);
            if !reply.has_calls {
                self.end_step();
            }
        }
        finish_metering(&self.run).await
    }

    /// Tells the reader that the last reply's calls, if it had any, are dealt with.
    fn end_step(&self) {
        if self.is_in_step.take() {
            self.run.progress().step_end().into_iter().for_each(|event| self.run.emit(event));
        }
    }

    async fn resume(&self, decisions: Decisions, scopes: Scopes) -> Result<()> {
        let (progress, branch) = (self.run.progress(), self.run.branch());
        if progress.phase != Phase::Ended && progress.start.input.is_some() {
            return Err(Error::new(
                Code::InvalidInput,
                "this context's last run is a workflow's: resume that",
            ));
        }
        if progress.phase != Phase::Ended && !branch.open_calls().is_empty() {
            // Tools are functions and cannot be stored, so the step's own are asked for again.
            let tools = plan_step(&self.run, &self.config, progress.steps).await?.callable_tools();
            if !self.run.is_top() {
                check_waiting_tools(&self.run.state().history(), &branch, &tools)?;
            } else if self.config.hooks.has(HookName::BeforeStep) {
                check_resumable(&tools, false, &self.run.state().history(), self.run.lane(), &decisions)?;
            }
            self.tools.replace(tools);
        }
        self.run.record_resume(self.run_start(scopes), decisions);
        if self.config.is_budget_current {
            self.run.limit_spending(self.config.budget);
        }
        Ok(())
    }

    fn has_final_answer(&self) -> Result<bool> {
        let (progress, branch) = (self.run.progress(), self.run.branch());
        if branch.last_message().is_none() && progress.start.block.is_none() {
            return Err(Error::new(Code::InvalidInput, "an empty context cannot be resumed"));
        }
        Ok(progress.phase == Phase::Ended && branch.ends_in_answer())
    }

    fn has_answered(&self, result: &RunResult) -> bool {
        result.status == Status::Completed && !self.is_stopped.get() && !result.is_blocked
    }

    fn run_start(&self, scopes: Scopes) -> RunStart {
        let AgentConfig { max_steps, budget, input_id, .. } = &*self.config;
        RunStart {
            scopes,
            max_steps: *max_steps,
            budget: *budget,
            input_id: input_id.clone(),
            is_from_server: self.config.is_input_from_server,
            ..RunStart::default()
        }
    }
}

impl Program for AgentConfig {
    fn kind(&self) -> RunKind {
        RunKind::Agent
    }

    fn timeout(&self) -> Millis {
        self.run_timeout
    }

    fn scopes(&self) -> &Scopes {
        &self.scopes
    }

    fn check(&self) -> Result<()> {
        self.validate()
    }

    fn check_resumable(&self, history: &History, lane: &Lane, decisions: &Decisions) -> Result<()> {
        check_resumable(&self.tools, self.hooks.has(HookName::BeforeStep), history, lane, decisions)
    }

    fn find_store_needs(&self, is_child: bool, search: &mut StoreNeedSearch) {
        // The top agent's own scope is no trouble, since each run applies it anew.
        if is_child && !self.scopes.is_empty() {
            search.add(format!("a sub-agent has the scope \"{}\"", self.scopes.labels().join(",")), true);
        }
        search.needs_whole_history |= self.hooks.reads_history() && self.has_full_history;
        self.tools.find_store_needs(is_child, search);
    }

    fn usage_hooks(&self, host: &Rc<dyn Host>) -> Vec<UsageHook> {
        self.hooks.usage_hooks(host, self.call_timeout())
    }

    fn runner(self: Rc<Self>, run: LaneRun) -> Box<dyn Runner> {
        let (tools, is_in_step, is_stopped, output) = Default::default();
        Box::new(AgentLoop { run, config: self, tools, is_in_step, is_stopped, output })
    }
}
