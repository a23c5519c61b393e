//! The ReAct loop: ask the model, run the tools that it calls, and ask again.

mod calls;
mod child;
mod desk;
mod family;
mod fold;
mod hooks;
mod imported;
mod journal;
mod observer;
mod output;
mod plan;
mod relay;
mod resume;
mod run;
mod session;
mod settings;
mod start;
mod stateless;
mod step;
mod trace;
mod unfold;
mod workflow;

pub use run::{Program, embed, launch};
pub use session::Session;
pub use settings::Settings;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::error::Result;
use crate::event::Status;
use crate::history::OpenCall;
use crate::message::{FinishReason, Value};
use crate::tool::{Checker, Tool};
use desk::Desk;

/// An agent at work on a context.
struct Agent {
    desk: Desk,
    settings: Rc<Settings>,
    /// The tools that the model was offered in this step, which a hook can change.
    offered: RefCell<Vec<Rc<Tool>>>,
    /// Whether a hook asked for the run to end.
    stopped: Cell<bool>,
    /// Whether a call waits for the caller.
    is_waiting: Cell<bool>,
    /// Whether the reader has seen the start of a step, and not its end.
    is_in_step: Cell<bool>,
    /// The value of the last reply, if that was checked against `output`.
    output: RefCell<Option<Value>>,
}

enum Action {
    AskModel,
    RunTools(Vec<OpenCall>),
    Stop(Status),
}

impl Agent {
    fn new(desk: Desk, settings: Rc<Settings>) -> Self {
        let offered = RefCell::new(settings.tools.clone());
        let (stopped, is_waiting, is_in_step, output) = Default::default();
        Self { desk, settings, offered, stopped, is_waiting, is_in_step, output }
    }

    async fn work(&self) -> Result<Status> {
        loop {
            match self.next_action() {
                Action::AskModel => self.ask_model().await?,
                Action::RunTools(calls) => self.run_tools(calls).await?,
                Action::Stop(status) => return Ok(status),
            }
        }
    }

    fn next_action(&self) -> Action {
        if self.is_waiting.get() {
            return Action::Stop(Status::Paused);
        }
        let branch = self.desk.branch();
        let calls = self.desk.session.context.borrow().open_calls(&branch);
        if !calls.is_empty() {
            return Action::RunTools(calls);
        }
        let progress = self.desk.progress();
        let is_finished =
            progress.last_reply.is_some_and(|(_, turn)| turn.finish != FinishReason::Unfinished);
        let has_answer = is_finished && branch.last_message().is_some_and(|it| it.assistant().is_some());
        let is_steered = self.desk.is_top() && self.desk.session.is_steered();
        if self.stopped.get() || (has_answer && !is_steered) {
            Action::Stop(Status::Completed)
        } else if progress.steps >= progress.start.max_steps {
            Action::Stop(Status::MaxSteps)
        } else if self.desk.is_over_budget() {
            Action::Stop(Status::BudgetExceeded)
        } else {
            Action::AskModel
        }
    }

    fn checker(&self) -> Checker<'_> {
        Checker { host: self.desk.host(), timeout: self.settings.tool_timeout }
    }
}
