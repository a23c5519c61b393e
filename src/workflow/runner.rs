//! A workflow within the life cycle that it shares with agents.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;

use super::data::{Data, NoOutput};
use super::path::StepPath;
use super::step::Step;
use super::steps_run::run_step;
use super::task::Task;
use super::tasks_run::TasksRun;
use crate::agent::HookChain;
use crate::error::{Code, Error, Result, invalid_config};
use crate::event::{RunKind, RunResult, Status};
use crate::history::{Branch, History, Lane, RunStart};
use crate::host::{Host, Millis};
use crate::model::DEFAULT_TIMEOUT;
use crate::run::{
    Begun, Decisions, LaneRun, Program, Runner, Start, StoreNeedSearch, UsageHook, cannot_resume_without,
};
use crate::scope::Scopes;
use crate::usage::Budget;

/// The key under which the whole workflow's output is kept. Those of steps start with a slash.
const OUTPUT_KEY: &str = "output";
/// That under which the fingerprint of its definitions is kept, if it has any.
const DEFINITION_KEY: &str = "definition";

pub struct Workflow {
    pub root: Step,
    pub scopes: Scopes,
    pub budget: Budget,
    pub timeout: Millis,
    /// Only `on_usage` is called.
    pub hooks: HookChain,
}

impl Workflow {
    /// A string, since JavaScript would round the number.
    fn fingerprint_json(&self) -> Option<String> {
        Some(self.root.fingerprint()).filter(|&sum| sum != 0).map(|sum| format!("\"{sum}\""))
    }

    /// A step's key says only where it stands, so another definition would take the outputs of other steps.
    fn check_same_definition(&self, branch: &Branch) -> Result<()> {
        let outputs = branch.step_outputs();
        let recorded = outputs.iter().find(|output| output.key == DEFINITION_KEY);
        if recorded.map(|output| &output.json) == self.fingerprint_json().as_ref() {
            return Ok(());
        }
        Err(invalid_config(
            "the workflow's definition has changed since this run began: pass the earlier one",
        ))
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
        for task in self.root.tasks() {
            if let Task::Agent(agent) = task {
                agent.check()?;
            }
        }
        Ok(())
    }

    fn check_resumable(&self, history: &History, lane: &Lane, decisions: &Decisions) -> Result<()> {
        let branch = history.lane(lane);
        if branch.progress().start.input.is_some() {
            self.check_same_definition(&branch)?;
        }
        for child in branch.unfinished_children().all {
            let missing = || cannot_resume_without(&format!("the step at {}", child.key));
            if let Some(owner) = self.root.task_at(&child.key).ok_or_else(missing)?.owner_of_tools() {
                owner.check_resumable(history, &child.lane, decisions)?;
            }
        }
        Ok(())
    }

    fn find_store_needs(&self, _: bool, search: &mut StoreNeedSearch) {
        self.root
            .tasks()
            .filter_map(Task::owner_of_tools)
            .for_each(|owner| owner.find_store_needs(true, search));
    }

    fn usage_hooks(&self, host: &Rc<dyn Host>) -> Vec<UsageHook> {
        self.hooks.usage_hooks(host, DEFAULT_TIMEOUT)
    }

    fn runner(self: Rc<Self>, run: LaneRun) -> Box<dyn Runner> {
        Box::new(WorkflowRunner { workflow: self, run, tasks: OnceCell::new(), output: RefCell::default() })
    }
}

struct WorkflowRunner {
    workflow: Rc<Workflow>,
    run: LaneRun,
    /// Set by `begin`.
    tasks: OnceCell<TasksRun>,
    output: RefCell<Option<Rc<Data>>>,
}

impl WorkflowRunner {
    fn tasks(&self) -> &TasksRun {
        self.tasks.get_or_init(|| TasksRun::new(self.run.clone()))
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
                if let Some(fingerprint) = workflow.fingerprint_json() {
                    let definition = Data::new(fingerprint, input.scopes);
                    self.tasks().record_output(DEFINITION_KEY, &definition);
                }
            }
            Start::Messages(_) => {
                return Err(Error::new(Code::InvalidInput, "a workflow's input must be JSON"));
            }
            Start::Resume(decisions) => {
                let tasks = self.tasks.get_or_init(|| TasksRun::resumed(run.clone()));
                if let Some(output) = tasks.earlier_output(OUTPUT_KEY) {
                    self.output.replace(Some(output));
                    return Ok(Begun::AlreadyComplete);
                }
                let input = run.progress().start.input.clone();
                if input.is_none() {
                    return Err(Error::new(Code::InvalidInput, "this context's last run was no workflow's"));
                }
                workflow.check_same_definition(&run.branch())?;
                run.record_resume(RunStart { input, ..fresh }, decisions);
            }
        }
        Ok(Begun::Working)
    }

    async fn work(&self) -> Result<Status> {
        let start = self.run.progress().start;
        let input = Data::new(start.input.clone().unwrap_or_default(), start.scopes.clone());
        match run_step(self.tasks(), &self.workflow.root, StepPath::default(), input).await {
            Ok(output) => {
                self.output.replace(Some(output));
                Ok(Status::Completed)
            }
            Err(NoOutput::Stopped(status)) => Ok(status),
            Err(NoOutput::Failed(error) | NoOutput::Declined(error)) => Err(error),
        }
    }

    fn before_end(&self, _: bool) -> Result<()> {
        let Some(output) = &*self.output.borrow() else { return Ok(()) };
        self.tasks().record_output(OUTPUT_KEY, output);
        self.run.add(vec![output.to_reply()], &output.scopes)
    }

    fn is_input_blocked(&self) -> bool {
        self.tasks().is_input_blocked()
    }

    fn fill_in(&self, result: &mut RunResult) {
        result.steps = self.tasks().finished_count();
        if let Some(output) = self.output.take() {
            result.text = output.value.to_plain_text();
            result.output = Some(output.value.clone());
        }
    }
}
