//! The ReAct loop: ask the model, run the tools that it calls, and ask again.

mod calls;
mod hooks;
mod observer;
mod output;
mod run;
mod session;
mod settings;
mod step;

pub use run::{embed, start};
pub use session::Session;
pub use settings::Settings;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::context::{Body, Branch, OpenCall};
use crate::error::Result;
use crate::event::{Event, Status};
use crate::message::FinishReason;
use crate::tool::{Checker, Tool, Value};

/// An agent at work on a context.
struct Agent {
    session: Rc<Session>,
    settings: Settings,
    /// The tools that the model was offered in this step, which a hook can change.
    offered: RefCell<Vec<Rc<Tool>>>,
    /// Whether a hook asked for the run to end.
    stopped: Cell<bool>,
    /// The value of the last reply, if that was checked against `output`.
    output: RefCell<Option<Value>>,
}

enum Action {
    AskModel,
    RunTools(Vec<OpenCall>),
    Stop(Status),
}

impl Agent {
    fn new(session: Rc<Session>, settings: Settings) -> Self {
        let offered = RefCell::new(settings.tools.clone());
        Self { session, settings, offered, stopped: Cell::new(false), output: RefCell::new(None) }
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
        let branch = self.branch();
        let calls = branch.open_calls();
        if !calls.is_empty() {
            return Action::RunTools(calls);
        }
        let progress = branch.progress();
        let is_finished =
            progress.last_reply.is_some_and(|(_, turn)| turn.finish != FinishReason::Unfinished);
        let has_answer = is_finished && branch.last_message().is_some_and(|it| it.assistant().is_some());
        if self.stopped.get() || (has_answer && !self.session.is_steered()) {
            Action::Stop(Status::Completed)
        } else if progress.steps >= progress.terms.max_steps {
            Action::Stop(Status::MaxSteps)
        } else if self.is_over_budget() {
            Action::Stop(Status::BudgetExceeded)
        } else {
            Action::AskModel
        }
    }

    fn is_over_budget(&self) -> bool {
        let progress = self.branch().progress();
        progress.terms.budget.is_spent(&progress.spent)
    }

    fn checker(&self) -> Checker<'_> {
        Checker { host: &*self.session.host, timeout: self.settings.tool_timeout }
    }

    fn branch(&self) -> Branch {
        self.session.context.borrow().branch()
    }

    fn record(&self, body: Body) {
        self.session.context.borrow_mut().push(body, &*self.session.host);
    }

    fn emit(&self, event: &Event) {
        self.session.host.emit(event);
    }
}
