//! The five points at which the caller's code can watch or change a run.

use async_trait::async_trait;

use crate::error::Result;
use crate::event::RunResult;
use crate::message::{JsonText, Message, SharedMessage, ToolCall, ToolOutput};
use crate::model::{ModelConfig, ModelRef};
use crate::scope::Scopes;
use crate::tool::ToolSet;
use crate::wire::ToolChoice;

/// Watches or changes an agent's runs. Implement the methods that you need. An error from any of them fails the run.
///
/// ```
/// use agentfold::{HookContext, Hooks, Result, ToolCall, Verdict, async_trait};
///
/// struct ReadOnly;
///
/// #[async_trait(?Send)]
/// impl Hooks for ReadOnly {
///     async fn before_tool(&self, call: &ToolCall, _: &HookContext) -> Result<Verdict> {
///         let is_write = call.name.starts_with("write_");
///         Ok(if is_write { Verdict::Deny("This user may only read.".into()) } else { Verdict::Allow })
///     }
/// }
/// ```
#[async_trait(?Send)]
pub trait Hooks {
    /// Called with a run's input before it is recorded. Return messages to replace the input. They keep its scopes.
    async fn before_run(&self, _input: &[Message], _context: &HookContext) -> Result<Option<Vec<Message>>> {
        Ok(None)
    }

    /// Called before each step, to change its model, tools or system prompt. After a pause it is called again for the
    /// paused step, and must choose the same tools.
    async fn before_step(&self, _plan: &mut StepPlan, _context: &HookContext) -> Result<()> {
        Ok(())
    }

    /// Called for a call whose arguments are valid, before any approval is asked for.
    async fn before_tool(&self, _call: &ToolCall, _context: &HookContext) -> Result<Verdict> {
        Ok(Verdict::Allow)
    }

    /// Called with a call's result before it is recorded. Returns the result to record.
    async fn after_tool(
        &self,
        _call: &ToolCall,
        output: ToolOutput,
        _context: &HookContext,
    ) -> Result<ToolOutput> {
        Ok(output)
    }

    /// Called with the result of a run that did not fail, once the context is free. An abort does not interrupt it.
    async fn after_run(&self, _result: &RunResult, _context: &HookContext) -> Result<()> {
        Ok(())
    }

    /// Return `false` for a hook that you do not implement, and the run skips the work of preparing for it.
    fn has(&self, _hook: HookName) -> bool {
        true
    }
}

/// Names a method of [`Hooks`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after its method")]
pub enum HookName {
    BeforeRun,
    BeforeStep,
    BeforeTool,
    AfterTool,
    AfterRun,
}

/// The information that every hook receives.
#[non_exhaustive]
pub struct HookContext {
    /// The scopes of the data that the hook receives, and of everything that the model has seen.
    pub scopes: Scopes,
}

/// What [`Hooks::before_tool`] decides.
#[non_exhaustive]
pub enum Verdict {
    /// The call continues unchanged.
    Allow,
    /// The call continues with these arguments, which are validated again.
    Change(JsonText),
    /// The call does not run, and the model is told this reason.
    Deny(String),
}

/// The settings of the next step. A change applies to this step only.
pub struct StepPlan {
    pub(crate) step: u64,
    /// Empty to go by the agent's roles.
    pub(crate) models: Vec<ModelRef>,
    pub(crate) system: Option<SharedMessage>,
    pub(crate) tools: ToolSet,
    pub(crate) tool_choice: Option<ToolChoice>,
    pub(crate) stops: bool,
}

impl StepPlan {
    /// The step's number, from 1.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// Uses another model for this step. Fails if `model` is not valid.
    pub fn set_model(&mut self, model: ModelConfig) -> Result<()> {
        self.models = vec![ModelRef::Model(model.into_model()?)];
        Ok(())
    }

    /// Replaces the system prompt. An empty text removes it.
    pub fn set_system(&mut self, text: &str) {
        self.system = SharedMessage::system_prompt(text);
    }

    /// Offers only the tools whose names `is_kept` picks.
    pub fn retain_tools(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.tools.retain(is_kept);
    }

    /// Says whether the model may, must or must not call a tool.
    pub fn set_tool_choice(&mut self, choice: ToolChoice) {
        self.tool_choice = Some(choice);
    }

    /// Completes the run without asking the model.
    pub fn stop(&mut self) {
        self.stops = true;
    }

    /// The tools that a call of this step can reach.
    pub(crate) fn callable_tools(&self) -> ToolSet {
        if self.tool_choice == Some(ToolChoice::None) { ToolSet::default() } else { self.tools.clone() }
    }
}
