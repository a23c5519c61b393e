//! What the life cycle needs of anything that can be run: an agent, a workflow or a script, at the top or as a child.

use std::rc::Rc;

use async_trait::async_trait;

use super::lane_run::LaneRun;
use super::meter::UsageHook;
use super::start::{Decisions, Start};
use super::stateless::StoreNeed;
use crate::error::{Error, Result, invalid_config};
use crate::event::{RunKind, RunResult, Status};
use crate::history::{History, Lane};
use crate::host::{Host, Millis};
use crate::json::Positions;
use crate::scope::Scopes;

/// Gives a tool's agent or workflow when it is needed, so that an agent can be among its own tools.
pub type ProgramSource = Rc<dyn Fn() -> Result<Rc<dyn Program>>>;

/// A description of work, which any number of runs can share.
pub trait Program {
    fn kind(&self) -> RunKind;

    /// How long a run of it may take.
    fn timeout(&self) -> Millis;

    /// The labels that it gives each of its runs.
    fn scopes(&self) -> &Scopes;

    /// Fails if its settings do not fit together, or name a model that is not registered.
    fn check(&self) -> Result<()>;

    /// Fails unless every call that waits in `lane`, at any depth, still has its tool or is being denied.
    fn check_resumable(&self, history: &History, lane: &Lane, decisions: &Decisions) -> Result<()>;

    /// Tells `search` of all in it that cannot work on a history which the client keeps.
    fn find_store_needs(&self, is_child: bool, search: &mut StoreNeedSearch);

    /// They hear of each request in a run of it, those of its children included.
    fn usage_hooks(&self, host: &Rc<dyn Host>) -> Vec<UsageHook>;

    fn runner(self: Rc<Self>, run: LaneRun) -> Box<dyn Runner>;
}

/// One run of a [`Program`]. The life cycle calls these methods in order.
#[async_trait(?Send)]
pub trait Runner {
    /// Records the run's start, or its resumption. `scopes` are the labels that it inherits from its parent.
    async fn begin(&self, start: Start, scopes: Scopes) -> Result<Begun>;

    /// Works until it stops. An abort or a time-out drops this future.
    async fn work(&self) -> Result<Status>;

    /// Its last chance to record anything.
    fn before_end(&self, had_open_calls: bool) -> Result<()>;

    /// Whether a hook has blocked its input, which is in the history already.
    fn is_input_blocked(&self) -> bool {
        false
    }

    /// Adds what is its own to the result, while it still holds the history.
    fn fill_in(&self, result: &mut RunResult);

    /// Runs once the history is stored and free.
    async fn after_end(&self, _result: &mut RunResult) -> Result<()> {
        Ok(())
    }
}

#[derive(PartialEq)]
pub enum Begun {
    Working,
    /// It was resumed after its answer, so nothing was recorded and nothing is left to do.
    AlreadyComplete,
}

/// Searches a program and its children, to any depth.
#[derive(Default)]
pub struct StoreNeedSearch {
    pub needs: Vec<StoreNeed>,
    /// Whether an excerpt of the stored history would not do.
    pub needs_whole_history: bool,
    children: Vec<ProgramSource>,
    /// The addresses of `children`.
    seen: Positions,
}

impl StoreNeedSearch {
    /// `begin` tells the search of the top program, or of a list of tools.
    pub fn run(begin: &dyn Fn(&mut Self)) -> Result<Self> {
        let mut search = Self::default();
        begin(&mut search);
        // Kept, so that a program which is met again has the same tools at the same addresses.
        let mut searched = Vec::new();
        while let Some(source) = search.children.get(searched.len()) {
            let program = source()?;
            program.find_store_needs(true, &mut search);
            searched.push(program);
        }
        Ok(search)
    }

    pub fn add(&mut self, reason: String, is_about_labels: bool) {
        self.needs.push(StoreNeed { reason, is_about_labels });
    }

    pub fn add_child(&mut self, source: &ProgramSource) {
        if self.seen.insert(Rc::as_ptr(source).addr() as u64, 0).is_none() {
            self.children.push(source.clone());
        }
    }
}

/// What [`Program::check_resumable`] fails with.
pub fn cannot_resume_without(what: &str) -> Error {
    invalid_config(format!("the run cannot go on without {what}: pass it again"))
}
