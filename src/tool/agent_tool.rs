//! Tools as an agent holds them. A set holds tools, and a tool that runs scripts holds a set.

use std::rc::Rc;

use super::definition::{Approval, IfNotCleared, Tool, ToolDefinition};
use super::script::Interpreter;
use crate::error::{Result, invalid_config};
use crate::host::{Host, Millis};
use crate::json::{self, NameIndex};
use crate::message::{Args, JsonText, ToolOutput};
use crate::run::{ProgramSource, StoreNeedSearch};
use crate::scope::Scopes;
use crate::wire::{ToolDescription, is_legal_name};

/// It is made once, and shared by all runs of all agents that have the tool.
pub struct AgentTool {
    definition: ToolDefinition,
    description: Rc<ToolDescription>,
    action: Action,
}

/// What running a tool means.
pub enum Action {
    Call(Rc<dyn Tool>),
    RunChild(ProgramSource),
    RunScript(Rc<Sandbox>),
    Unfold,
    /// The run pauses until the caller supplies the result.
    WaitForResult,
}

/// What the scripts of one tool may call, and what runs them.
pub struct Sandbox {
    pub tools: ToolSet,
    pub interpreter: Box<dyn Interpreter>,
}

impl AgentTool {
    /// The definition's schemas must have passed `check_parameters` and `check_output`.
    pub fn new(definition: ToolDefinition, action: Action) -> Result<Self> {
        let ToolDefinition { name, description, parameters, is_strict, .. } = &definition;
        if !is_legal_name(name) {
            return Err(invalid_config(format!(
                "name is {}, but must start with a letter or _, and hold at most 64 letters, digits, _ and -",
                json::encode(name)
            )));
        }
        let description = Rc::new(ToolDescription::new(
            name.clone(),
            description.clone(),
            parameters.json().clone(),
            *is_strict,
        ));
        Ok(Self { definition, description, action })
    }

    pub fn name(&self) -> &str {
        &self.definition.name
    }

    pub fn definition(&self) -> &ToolDefinition {
        &self.definition
    }

    pub fn description(&self) -> &Rc<ToolDescription> {
        &self.description
    }

    pub fn action(&self) -> &Action {
        &self.action
    }

    /// The value that the tool may be given, or the error result that tells the model what to correct.
    pub async fn check_args(
        &self,
        args: &Args,
        host: &Rc<dyn Host>,
        timeout: Millis,
    ) -> std::result::Result<JsonText, ToolOutput> {
        let checked = match args.problem() {
            Some(problem) => Err(problem.to_owned()),
            None => {
                self.definition.parameters.check(JsonText::new(args.to_object()), "args", host, timeout).await
            }
        };
        checked.map_err(|problem| {
            ToolOutput::error(&format!(
                "Invalid arguments for {}, which was not run.\n{problem}",
                self.name()
            ))
        })
    }

    pub async fn check_output(&self, output: ToolOutput, host: &Rc<dyn Host>, timeout: Millis) -> ToolOutput {
        let Some(schema) = self.definition.output.as_ref().filter(|_| !output.is_error()) else {
            return output;
        };
        match schema.check(output.value().clone(), "result", host, timeout).await {
            Ok(value) => output.map_value(|_| value),
            Err(problems) => ToolOutput::error(&format!(
                "{} ran, but its result does not fit its output schema.\n{problems}",
                self.name()
            )),
        }
    }

    /// The labels that a person must clear the tool for, or the error result for a call that may not run at all.
    /// `args_scopes` are the labels on all that the arguments were made from.
    pub fn check_clearance(&self, args_scopes: &Scopes) -> std::result::Result<Scopes, ToolOutput> {
        let Some(clearance) = &self.definition.clearance else { return Ok(Scopes::default()) };
        let lacking = args_scopes.without(&clearance.scopes);
        if lacking.is_empty() || clearance.otherwise == IfNotCleared::Ask {
            return Ok(lacking);
        }
        Err(ToolOutput::error(&format!(
            "This call was denied. The conversation holds data labelled \"{}\", which {} is not cleared for.",
            lacking.labels().join("\", \""),
            self.name()
        )))
    }

    pub async fn needs_approval(&self, args: &JsonText) -> Result<bool> {
        match &self.definition.approval {
            Approval::Never => Ok(false),
            Approval::Always => Ok(true),
            Approval::Ask(is_needed) => is_needed(args.clone()).await,
        }
    }

    pub fn timed_out(&self, timeout: Millis) -> ToolOutput {
        ToolOutput::error(&format!(
            "{} timed out after {timeout} ms. It may or may not have taken effect.",
            self.name()
        ))
    }

    /// `is_childs` says whether a sub-agent or a script has the tool.
    pub fn find_store_needs(&self, is_childs: bool, search: &mut StoreNeedSearch) {
        let name = self.name();
        if !self.definition.scopes.is_empty() {
            search.add(format!("the tool \"{name}\" has a scope"), true);
        }
        if !matches!(self.definition.approval, Approval::Never) {
            search.add(format!("the tool \"{name}\" needs approval"), false);
        }
        match &self.action {
            Action::WaitForResult if is_childs => {
                search.add(format!("a sub-agent's tool \"{name}\" waits for a result"), false);
            }
            Action::RunChild(source) => search.add_child(source),
            Action::RunScript(sandbox) => sandbox.tools.find_store_needs(true, search),
            Action::Call(_) | Action::Unfold | Action::WaitForResult => {}
        }
    }
}

/// The tools of an agent, a step or a sandbox. No two have one name. A clone copies nothing.
#[derive(Clone, Default)]
pub struct ToolSet(Rc<Vec<Rc<AgentTool>>>);

impl ToolSet {
    /// An error's message starts with the index of the tool that is wrong, as in `[1].name`.
    pub fn new(tools: Vec<Rc<AgentTool>>) -> Result<Self> {
        let mut names = NameIndex::default();
        for (index, tool) in tools.iter().enumerate() {
            if names.insert(tool.name(), index).is_some() {
                return Err(invalid_config(format!(
                    "[{index}].name is \"{}\", as is an earlier tool's",
                    tool.name()
                )));
            }
        }
        Ok(Self(Rc::new(tools)))
    }

    /// `None` if the name is taken.
    pub fn with(mut self, tool: Rc<AgentTool>) -> Option<Self> {
        if self.get(tool.name()).is_some() {
            return None;
        }
        Rc::make_mut(&mut self.0).push(tool);
        Some(self)
    }

    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        Rc::make_mut(&mut self.0).retain(|tool| is_kept(tool.name()));
    }

    pub fn all(&self) -> &[Rc<AgentTool>] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<&Rc<AgentTool>> {
        self.0.iter().find(|tool| tool.name() == name)
    }

    /// The labels that the tool gives its results. An unknown tool has none.
    pub fn scopes_of(&self, name: &str) -> Scopes {
        self.get(name).map(|tool| tool.definition().scopes.clone()).unwrap_or_default()
    }

    /// `are_childs` says whether a sub-agent or a script has the tools.
    pub fn find_store_needs(&self, are_childs: bool, search: &mut StoreNeedSearch) {
        self.0.iter().for_each(|tool| tool.find_store_needs(are_childs, search));
    }

    /// For a message.
    pub fn names(&self) -> String {
        let names: Vec<_> = self.0.iter().map(|tool| tool.name()).collect();
        if names.is_empty() { "none".to_owned() } else { names.join(", ") }
    }
}
