//! An agent's settings, as plain data.

use std::rc::Rc;

use super::hook_chain::HookChain;
use super::hooks::{HookContext, HookName};
use crate::error::{Result, invalid_config};
use crate::host::{AsyncFn, Host, Millis};
use crate::message::SharedMessage;
use crate::model::{Chain, DEFAULT_TIMEOUT, ModelRef, Registry, Retry, Router, Timeouts};
use crate::run::LaneRun;
use crate::scope::Scopes;
use crate::tool::{Action, AgentTool, Schema, ToolDefinition, ToolSet};
use crate::usage::Budget;
use crate::wait::FOREVER;
use crate::wire::{Generation, ToolChoice};

#[derive(Clone)]
pub struct AgentConfig {
    pub registry: Rc<Registry>,
    /// The models in the order in which they are tried, for each role that names none.
    pub model: Vec<ModelRef>,
    pub roles: Roles,
    pub system: Option<SharedMessage>,
    pub tools: ToolSet,
    pub tool_choice: Option<ToolChoice>,
    /// Whether a step's calls run one after another.
    pub is_serial: bool,
    pub max_steps: u64,
    pub generation: Generation,
    pub output: Option<Schema>,
    /// Whether deltas come with the edits that keep a partial value up to date.
    pub has_partials: bool,
    pub budget: Budget,
    /// Whether `budget` is what is left now, so that it also binds a run that is continued.
    pub is_budget_current: bool,
    pub scopes: Scopes,
    pub timeouts: Timeouts,
    /// Unless this is set, a tool has the default time-out and a sub-agent has none.
    pub tool_timeout: Option<Millis>,
    pub run_timeout: Millis,
    pub retry: Retry,
    pub folding: Option<Folding>,
    pub hooks: HookChain,
    /// Whether the hooks that are given the context may read more of it than the model sees.
    pub has_full_history: bool,
    /// Whether the text that had streamed before an abort becomes a reply.
    pub keeps_partial: bool,
    /// The id by which a chat client knows the run's input.
    pub input_id: Option<String>,
    pub is_input_from_server: bool,
    /// Whether files that can be folded are reason enough to fold.
    pub is_short_of_memory: bool,
}

#[derive(Clone, Default)]
pub struct Roles {
    /// For a step that offers no tools.
    pub text: Vec<ModelRef>,
    pub tools: Vec<ModelRef>,
    pub summary: Vec<ModelRef>,
    pub embed: Vec<ModelRef>,
}

#[derive(Clone)]
pub struct Folding {
    /// In tokens. Without it, only a request that the provider finds too long leads to a fold.
    pub threshold: Option<u64>,
    pub kept_steps: u64,
    /// In characters.
    pub longest_result: Option<u64>,
    pub has_unfold_tool: bool,
    pub summarize: Option<AsyncFn<Vec<SharedMessage>, String>>,
}

impl Default for AgentConfig {
    fn default() -> Self {
        Self {
            registry: Rc::default(),
            model: Vec::new(),
            roles: Roles::default(),
            system: None,
            tools: ToolSet::default(),
            tool_choice: None,
            is_serial: false,
            max_steps: 10,
            generation: Generation::default(),
            output: None,
            has_partials: false,
            budget: Budget::default(),
            is_budget_current: false,
            scopes: Scopes::default(),
            timeouts: Timeouts::default(),
            tool_timeout: None,
            run_timeout: FOREVER,
            retry: Retry::default(),
            folding: None,
            hooks: HookChain::default(),
            has_full_history: true,
            keeps_partial: false,
            input_id: None,
            is_input_from_server: false,
            is_short_of_memory: false,
        }
    }
}

impl Default for Folding {
    fn default() -> Self {
        Self { threshold: None, kept_steps: 2, longest_result: None, has_unfold_tool: false, summarize: None }
    }
}

impl AgentConfig {
    /// Fails if the settings do not fit together, or name a model that is not registered.
    pub fn validate(&self) -> Result<()> {
        if self.model.is_empty() {
            return Err(invalid_config(
                "model is missing: it must be a model's id, its configuration or an adapter",
            ));
        }
        let tools = self.with_built_in_tools(self.tools.clone())?;
        // The hook may bring the tool.
        if !self.hooks.has(HookName::BeforeStep) {
            check_tool_choice(self.tool_choice.as_ref(), &tools)?;
        }
        self.registry.chain(&self.model)?;
        self.chain(&self.roles.embed)?;
        for role in [&self.roles.text, &self.roles.tools, &self.roles.summary] {
            check_prices(&self.chain(role)?, self.budget.cost.is_some())?;
        }
        Ok(())
    }

    /// The models of a role, or the agent's own if the role names none.
    pub fn chain(&self, role: &[ModelRef]) -> Result<Chain> {
        self.registry.chain(if role.is_empty() { &self.model } else { role })
    }

    pub fn router<'a>(&self, host: &'a Rc<dyn Host>) -> Router<'a> {
        Router { host, retry: self.retry, timeouts: self.timeouts }
    }

    pub(super) fn step_role(&self, tools: &ToolSet) -> &[ModelRef] {
        if tools.is_empty() { &self.roles.text } else { &self.roles.tools }
    }

    /// Whether a call of the tool `name` may overlap no other.
    pub(super) fn is_serial_call(&self, tools: &ToolSet, name: &str) -> bool {
        self.is_serial || tools.get(name).is_some_and(|tool| tool.definition().is_serial)
    }

    /// The time-out of a call, a validation, `onUsage` or `afterRun`.
    pub(super) fn call_timeout(&self) -> Millis {
        self.tool_timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// With the labels on all that the run has seen.
    pub(super) fn hook_context(&self, run: &LaneRun) -> HookContext {
        let mut scopes = run.branch().scopes();
        scopes.add(&run.run_scopes());
        scopes.add(&self.scopes);
        HookContext { scopes }
    }

    /// `unfold` is offered from the first step, since a change of tools would lose the prompt cache.
    pub(super) fn with_built_in_tools(&self, tools: ToolSet) -> Result<ToolSet> {
        if !self.folding.as_ref().is_some_and(|folding| folding.has_unfold_tool) {
            return Ok(tools);
        }
        let parameters = r#"{"type":"object","properties":{"id":{"type":"string"},"offset":{"type":"integer","minimum":0}},"required":["id"]}"#;
        let description = "Reads the originals behind a summary or a shortened result, one piece at a time.";
        let unfold = AgentTool::new(
            ToolDefinition::new("unfold", description, parameters).idempotent(),
            Action::Unfold,
        )?;
        let tools = tools.with(Rc::new(unfold));
        tools.ok_or_else(|| {
            invalid_config("tools has a tool named \"unfold\", a name that fold.unfoldTool needs")
        })
    }
}

/// A model without a price would spend nothing, and so never reach a cost budget.
pub fn check_prices(chain: &Chain, has_cost_budget: bool) -> Result<()> {
    match chain.iter().find(|model| has_cost_budget && model.price().is_none()) {
        Some(model) => Err(invalid_config(format!("budget.cost needs a price for {}", model.id()))),
        None => Ok(()),
    }
}

pub fn check_tool_choice(choice: Option<&ToolChoice>, tools: &ToolSet) -> Result<()> {
    match choice {
        Some(ToolChoice::Named(name)) if tools.get(name).is_none() => {
            Err(invalid_config(format!("toolChoice names \"{name}\", but the tools are: {}", tools.names())))
        }
        Some(ToolChoice::Required) if tools.is_empty() => {
            Err(invalid_config("toolChoice is required, but there are no tools"))
        }
        _ => Ok(()),
    }
}
