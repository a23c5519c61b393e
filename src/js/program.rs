//! Reads what is to be run: `{ agent, run }` or `{ workflow, run }`.

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer};

use super::agent::{BudgetOptions, Settings, read_agent};
use super::bridge::{Callback, Thrown};
use super::hooks::HooksOption;
use super::tool::ListedTool;
use crate::agent::{AgentConfig, HookChain, ToolStep};
use crate::error::{Code, Error, Result, invalid_config};
use crate::json::{self, Json, Path, Raw};
use crate::read::{self, Count, Duration, Members, RawJson};
use crate::run::Program;
use crate::scope::ScopeOption;
use crate::usage::Budget;
use crate::wait::FOREVER;
use crate::workflow::{Adapted, Conversion, Loop, Map, NamedSteps, Step, StepFunction, Task, Workflow};

const CODE: Code = Code::InvalidConfig;
/// The code of what a definition throws when a step's input lacks what it names.
const UNFIT_DATA: &str = "$unfitData";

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
    let root = read::from_json(options.get("workflow"), &Path::Root("workflow"), CODE)?;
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
enum StepOptions {
    #[serde(rename = "{agent}")]
    Agent { agent: RawJson, name: Option<String> },
    #[serde(rename = "{tool}")]
    Tool { tool: ListedTool, name: Option<String> },
    #[serde(rename = "{function}")]
    Function { function: Callback, name: Option<String> },
    #[serde(rename = "{sequence}")]
    Sequence { sequence: Vec<Step> },
    #[serde(rename = "{parallel}")]
    Parallel { parallel: Members<Step> },
    #[serde(rename = "{branch}")]
    Branch { choose: Box<Step>, branch: Members<Step> },
    #[serde(rename = "{loop}")]
    Loop { options: LoopOptions, r#loop: Box<Step>, numbered: bool },
    #[serde(rename = "{map}")]
    Map { map: Box<Step>, concurrency: Count, collects: bool },
    #[serde(rename = "{adapted}")]
    Adapted {
        adapted: Box<Step>,
        name: String,
        input: Option<Callback>,
        output: Option<Callback>,
        fingerprint: Option<String>,
    },
    #[serde(rename = "<any>")]
    Other(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LoopOptions {
    until: Callback,
    max_rounds: Count,
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        StepOptions::deserialize(deserializer)?.try_into().map_err(de::Error::custom)
    }
}

impl TryFrom<StepOptions> for Step {
    type Error = Error;

    fn try_from(options: StepOptions) -> Result<Self> {
        let task = |name: Option<String>, task| Step::Task { name: name.unwrap_or_default(), task };
        Ok(match options {
            StepOptions::Agent { agent, name } => {
                task(name, Task::Agent(Rc::new(read_agent(&agent.0, None)?)))
            }
            StepOptions::Tool { tool: ListedTool(tool), name } => task(name, Task::Tool(ToolStep::new(tool))),
            StepOptions::Function { function, name } => task(name, Task::Function(step_function(function))),
            StepOptions::Sequence { sequence } if sequence.is_empty() => {
                return Err(invalid_config(".sequence needs at least one step"));
            }
            StepOptions::Sequence { sequence } => Step::Sequence(sequence),
            StepOptions::Parallel { parallel } => Step::Parallel(named_steps(parallel, "parallel")?),
            StepOptions::Branch { choose, branch } => {
                Step::Branch { choose, options: named_steps(branch, "branch")? }
            }
            StepOptions::Loop { options: LoopOptions { until, max_rounds }, r#loop, numbered } => {
                let options = Loop {
                    until: conversion(until, "until"),
                    max_rounds: max_rounds.0,
                    numbers_rounds: numbered,
                };
                Step::Loop(r#loop, options)
            }
            StepOptions::Map { map, concurrency, collects } => {
                let is_serial = map.tasks().any(|task| matches!(task, Task::Tool(tool) if tool.is_serial()));
                let concurrency = if is_serial { 1 } else { concurrency.0 };
                Step::Map(map, Map { concurrency, collects_errors: collects })
            }
            StepOptions::Adapted { adapted, name, input, output, fingerprint } => {
                let (convert_input, convert_output) =
                    (input.map(|it| conversion(it, "input")), output.map(|it| conversion(it, "output")));
                Step::Adapted(adapted, Adapted { name, convert_input, convert_output, fingerprint })
            }
            StepOptions::Other(_) => {
                return Err(invalid_config("must be an agent, a tool, a workflow or a function"));
            }
        })
    }
}

fn named_steps(Members(steps): Members<Step>, key: &str) -> Result<NamedSteps> {
    if steps.is_empty() {
        return Err(invalid_config(format!(".{key} needs at least one step, by name")));
    }
    Ok(NamedSteps::new(steps))
}

fn step_function(function: Callback) -> StepFunction {
    Box::new(move |input, scopes| {
        let argument = json::object(|out| out.field("input", Raw(input)).key("scopes").value(scopes));
        call(function, "it", &argument)
    })
}

fn conversion(function: Callback, name: &'static str) -> Conversion {
    Box::new(move |input| call(function, name, input))
}

fn call(function: Callback, name: &'static str, argument: &str) -> LocalBoxFuture<'static, Result<String>> {
    let read = move |reply| match reply {
        Ok::<String, Thrown>(reply) => {
            Ok(read::parse(&reply, 0, "its output", Code::InvalidOutput)?.root().to_json())
        }
        Err(thrown) if thrown.code == UNFIT_DATA => Err(Error::new(Code::InvalidInput, thrown.message)),
        Err(thrown) => Err(thrown.into_hook_error(name)),
    };
    function.ask(argument, read)
}
