//! The ReAct loop: ask the model, run the tools that it calls, and ask again.

mod calls;
mod hooks;
mod run;
mod session;
mod settings;
mod step;

pub use run::start;
pub use session::Session;
pub use settings::Settings;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::context::OpenCall;
use crate::error::Result;
use crate::event::Status;
use crate::tool::Tool;

/// An agent at work on a context.
struct Agent {
    session: Rc<Session>,
    settings: Settings,
    /// The tools that the model was offered in this step, which a hook can change.
    offered: RefCell<Vec<Rc<Tool>>>,
    /// Whether a hook asked for the run to end.
    stopped: Cell<bool>,
}

enum Action {
    AskModel,
    RunTools(Vec<OpenCall>),
    Stop(Status),
}

impl Agent {
    fn new(session: Rc<Session>, settings: Settings) -> Self {
        Self { session, offered: RefCell::new(settings.tools.clone()), settings, stopped: Cell::new(false) }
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
        let branch = self.session.branch();
        let calls = branch.open_calls();
        if !calls.is_empty() {
            return Action::RunTools(calls);
        }
        let progress = branch.progress();
        let has_answer =
            progress.steps > 0 && branch.last_message().is_some_and(|it| it.assistant().is_some());
        if self.stopped.get() || (has_answer && !self.session.is_steered()) {
            Action::Stop(Status::Completed)
        } else if progress.steps >= progress.terms.max_steps {
            Action::Stop(Status::MaxSteps)
        } else {
            Action::AskModel
        }
    }
}
