//! A workflow within the life cycle that it shares with agents.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;

use super::data::Data;
use super::step::{Step, StepPath, Task};
use super::steps_run::{NoOutput, StepsRun};
use crate::agent::{AgentConfig, HookChain};
use crate::error::{Code, Error, Result};
use crate::event::{RunKind, RunResult, Status};
use crate::history::{History, Lane, RunStart};
use crate::host::{Host, Millis};
use crate::message::JsonText;
use crate::model::DEFAULT_TIMEOUT;
use crate::run::{Begun, LaneRun, Program, Runner, Start, StoreNeedSearch, UsageHook, cannot_resume_without};
use crate::scope::Scopes;
use crate::usage::Budget;

/// The key under which the whole workflow's output is kept. Those of steps start with a slash.
const OUTPUT_KEY: &str = "output";

pub struct Workflow {
    pub root: Step,
    pub scopes: Scopes,
    pub budget: Budget,
    pub timeout: Millis,
    /// Only `on_usage` is called.
    pub hooks: HookChain,
}

impl Workflow {
    fn agents(&self) -> impl Iterator<Item = &Rc<AgentConfig>> {
        self.root.tasks().into_iter().filter_map(|task| match task {
            Task::Agent(agent) => Some(agent),
            Task::Function(_) => None,
        })
    }
}

impl Program for Workflow {
    fn kind(&self) -> RunKind {
        RunKind::Workflow
    }

    fn timeout(&self) -> Millis {
        self.timeout
    }

    fn scopes(&self) -> &Scopes {
        &self.scopes
    }

    fn check(&self) -> Result<()> {
        self.agents().try_for_each(|agent| agent.check())
    }

    fn check_resumable(&self, history: &History, lane: &Lane) -> Result<()> {
        for child in history.lane(lane).unfinished_children().all {
            match self.root.task_at(&child.key) {
                Some(Task::Agent(agent)) => agent.check_resumable(history, &child.lane)?,
                Some(Task::Function(_)) => {}
                None => return Err(cannot_resume_without(&format!("the step at {}", child.key))),
            }
        }
        Ok(())
    }

    fn find_store_needs(&self, _: bool, search: &mut StoreNeedSearch) {
        self.agents().for_each(|agent| agent.find_store_needs(true, search));
    }

    fn usage_hooks(&self, host: &Rc<dyn Host>) -> Vec<UsageHook> {
        self.hooks.usage_hooks(host, DEFAULT_TIMEOUT)
    }

    fn runner(self: Rc<Self>, run: LaneRun) -> Box<dyn Runner> {
        Box::new(WorkflowRunner { workflow: self, run, steps: OnceCell::new(), output: RefCell::default() })
    }
}

struct WorkflowRunner {
    workflow: Rc<Workflow>,
    run: LaneRun,
    /// Set by `begin`.
    steps: OnceCell<StepsRun>,
    output: RefCell<Option<Data>>,
}

impl WorkflowRunner {
    fn steps(&self) -> &StepsRun {
        self.steps.get_or_init(|| StepsRun::new(self.run.clone()))
    }
}

#[async_trait(?Send)]
impl Runner for WorkflowRunner {
    async fn begin(&self, start: Start, mut scopes: Scopes) -> Result<Begun> {
        let Self { workflow, run, .. } = self;
        scopes.add(&workflow.scopes);
        scopes.add(&run.branch().scopes());
        let fresh = RunStart { scopes, budget: workflow.budget, ..RunStart::default() };
        match start {
            Start::Value(value) => {
                let input = Data { value, scopes: Scopes::default() };
                run.record_start(
                    vec![input.to_input()],
                    RunStart { input: Some(input.value.into_string()), ..fresh },
                )?;
            }
            Start::Messages(_) => {
                return Err(Error::new(Code::InvalidInput, "a workflow's input must be JSON"));
            }
            Start::Resume(decisions) => {
                let steps = self.steps.get_or_init(|| StepsRun::resumed(run.clone()));
                if let Some(output) = steps.earlier_output(OUTPUT_KEY) {
                    self.output.replace(Some(output));
                    return Ok(Begun::AlreadyComplete);
                }
                let input = run.progress().start.input.clone();
                if input.is_none() {
                    return Err(Error::new(Code::InvalidInput, "this context's last run was no workflow's"));
                }
                run.record_resume(RunStart { input, ..fresh }, decisions);
            }
        }
        Ok(Begun::Working)
    }

    async fn work(&self) -> Result<Status> {
        let start = self.run.progress().start;
        let input = Data {
            value: JsonText::new(start.input.clone().unwrap_or_default()),
            scopes: start.scopes.clone(),
        };
        match self.steps().step(&self.workflow.root, &StepPath::default(), input).await {
            Ok(output) => {
                self.output.replace(Some(output));
                Ok(Status::Completed)
            }
            Err(NoOutput::Stopped(status)) => Ok(status),
            Err(NoOutput::Failed(error)) => Err(error),
        }
    }

    fn before_end(&self, _: bool) -> Result<()> {
        let Some(output) = &*self.output.borrow() else { return Ok(()) };
        self.steps().record_output(OUTPUT_KEY, output);
        self.run.add(vec![output.to_reply()], &output.scopes)
    }

    fn is_input_blocked(&self) -> bool {
        self.steps().is_input_blocked()
    }

    fn fill_in(&self, result: &mut RunResult) {
        result.steps = self.steps().finished_tasks();
        if let Some(Data { value, .. }) = self.output.take() {
            result.text = value.to_plain_text();
            result.output = Some(value);
        }
    }
}
