//! Reads what is to be run: `{ agent, run }` or `{ workflow, run }`.

use std::rc::Rc;

use futures::FutureExt;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::agent::{BudgetOptions, Settings, read_agent};
use super::bridge::Callback;
use super::hooks::HooksOption;
use crate::agent::{AgentConfig, HookChain};
use crate::error::{Code, Error, Result, invalid_config};
use crate::host::AsyncFn;
use crate::json::{self, Json, Path, Raw};
use crate::message::JsonText;
use crate::read::{self, Count, Duration, Members, RawJson};
use crate::run::Program;
use crate::scope::ScopeOption;
use crate::usage::Budget;
use crate::wait::FOREVER;
use crate::workflow::{NamedSteps, Step, StepFunction, Task, Workflow};

const CODE: Code = Code::InvalidConfig;

/// The program is not checked yet: see [`Program::check`].
pub fn read_program(json: &str) -> Result<Rc<dyn Program>> {
    let document = read::parse(json, 0, "the options", CODE)?;
    let options = document.root();
    Ok(if options.get("workflow").is_set() {
        Rc::new(read_workflow(options)?)
    } else {
        Rc::new(read_config(options)?)
    })
}

pub fn read_config(options: Json) -> Result<AgentConfig> {
    let run: Option<Settings> = read::from_json(options.get("run"), &Path::Root(""), CODE)?;
    read_agent(options.get("agent").raw(), run.as_ref())
}

fn read_workflow(options: Json) -> Result<Workflow> {
    let run: Option<WorkflowRunOptions> = read::from_json(options.get("run"), &Path::Root(""), CODE)?;
    let CheckedStep(root) = read::from_json(options.get("workflow"), &Path::Root("workflow"), CODE)?;
    let mut workflow = Workflow {
        root,
        scopes: Default::default(),
        budget: Budget::default(),
        timeout: FOREVER,
        hooks: HookChain::default(),
    };
    if let Some(WorkflowRunOptions { scope, budget, timeouts, hooks }) = run {
        if hooks.as_ref().is_some_and(|hooks| !hooks.has_only_on_usage()) {
            return Err(invalid_config(
                "a workflow's hooks can hold only onUsage: give the others to its agents",
            ));
        }
        workflow.hooks = HooksOption::chain(None, hooks.as_ref());
        workflow.scopes = scope.to_scopes();
        budget.iter().for_each(|budget| budget.apply(&mut workflow.budget));
        workflow.timeout = timeouts.and_then(|timeouts| timeouts.run_ms).map_or(FOREVER, |timeout| timeout.0);
    }
    Ok(workflow)
}

#[derive(Deserialize)]
struct WorkflowRunOptions {
    scope: ScopeOption,
    budget: Option<BudgetOptions>,
    timeouts: Option<WorkflowTimeouts>,
    hooks: Option<HooksOption>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorkflowTimeouts {
    run_ms: Option<Duration>,
}

#[derive(Deserialize)]
#[serde(try_from = "StepOptions")]
struct CheckedStep(Step);

#[derive(Deserialize)]
enum StepOptions {
    #[serde(rename = "{agent}")]
    Agent { agent: RawJson, name: Option<String> },
    #[serde(rename = "{function}")]
    Function { function: Callback, name: Option<String> },
    #[serde(rename = "{sequence}")]
    Sequence { sequence: Vec<CheckedStep> },
    #[serde(rename = "{parallel}")]
    Parallel { parallel: Members<CheckedStep> },
    #[serde(rename = "{branch}")]
    Branch { choose: Box<CheckedStep>, branch: Members<CheckedStep> },
    #[serde(rename = "{loop}")]
    Loop { options: LoopOptions, r#loop: Box<CheckedStep> },
    #[serde(rename = "<any>")]
    Other(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LoopOptions {
    until: Callback,
    max_rounds: Count,
}

impl TryFrom<StepOptions> for CheckedStep {
    type Error = Error;

    fn try_from(options: StepOptions) -> Result<Self> {
        let task = |name: Option<String>, task| Step::Task { name: name.unwrap_or_default(), task };
        Ok(Self(match options {
            StepOptions::Agent { agent, name } => {
                task(name, Task::Agent(Rc::new(read_agent(&agent.0, None)?)))
            }
            StepOptions::Function { function, name } => task(name, Task::Function(step_function(function))),
            StepOptions::Sequence { sequence } if sequence.is_empty() => {
                return Err(invalid_config(".sequence needs at least one step"));
            }
            StepOptions::Sequence { sequence } => {
                Step::Sequence(sequence.into_iter().map(|step| step.0).collect())
            }
            StepOptions::Parallel { parallel } => Step::Parallel(named_steps(parallel, "parallel")?),
            StepOptions::Branch { choose, branch } => {
                Step::Branch { choose: Box::new(choose.0), options: named_steps(branch, "branch")? }
            }
            StepOptions::Loop { options, r#loop } => Step::Loop {
                body: Box::new(r#loop.0),
                until: condition(options.until),
                max_rounds: options.max_rounds.0,
            },
            StepOptions::Other(_) => {
                return Err(invalid_config("must be an agent, a workflow or a function"));
            }
        }))
    }
}

fn named_steps(Members(steps): Members<CheckedStep>, key: &str) -> Result<NamedSteps> {
    if steps.is_empty() {
        return Err(invalid_config(format!(".{key} needs at least one step, by name")));
    }
    Ok(NamedSteps::new(steps.into_iter().map(|(name, step)| (name, step.0)).collect()))
}

fn step_function(function: Callback) -> StepFunction {
    Rc::new(move |(input, scopes)| {
        let argument =
            json::object(|out| out.field("input", Raw(input.as_str())).key("scopes").value(&scopes));
        let read = |reply: String| {
            Ok(JsonText::new(read::parse(&reply, 0, "its output", Code::InvalidOutput)?.root().to_json()))
        };
        function.call_hook("it", &argument).map(move |reply| reply.and_then(read)).boxed_local()
    })
}

fn condition(until: Callback) -> AsyncFn<JsonText, bool> {
    Rc::new(move |output| {
        until.call_hook("until", output.as_str()).map(|reply| Ok(reply? == "true")).boxed_local()
    })
}
