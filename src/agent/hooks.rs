//! The points at which the caller's code can watch or change a run.

use async_trait::async_trait;
use futures::stream::LocalBoxStream;

use crate::error::Result;
use crate::event::RunResult;
use crate::history::Branch;
use crate::message::{JsonText, Message, SharedMessage, Source, ToolCall, ToolOutput};
use crate::model::{ModelConfig, ModelRef};
use crate::scope::Scopes;
use crate::tool::ToolSet;
use crate::usage::UsageReport;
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

    /// Implement this in the place of `before_run` to block the input, or to cite sources.
    async fn plan_run(&self, plan: &mut RunPlan, context: &HookContext) -> Result<()> {
        if let Some(changed) = self.before_run(&plan.input, context).await? {
            plan.set_input(changed);
        }
        Ok(())
    }

    /// Called before each step, to change its model, tools or system prompt. After a pause it is called again for the
    /// paused step, and must choose the same tools.
    async fn before_step(&self, _plan: &mut StepPlan, _context: &HookContext) -> Result<()> {
        Ok(())
    }

    /// Called for each attempt at a reply. Events and the history get only the text that the transform passes on.
    fn transform_text(&self, _context: &HookContext) -> Option<TextTransform> {
        None
    }

    /// Called once for each request that reported usage, those of failed attempts, summaries and sub-agents included.
    /// An abort does not interrupt it.
    async fn on_usage(&self, _report: &UsageReport, _context: &HookContext) -> Result<()> {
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

    /// Whether one of these hooks may read any part of the history.
    #[doc(hidden)]
    fn reads_history(&self) -> bool {
        self.has(HookName::BeforeStep) || self.has(HookName::AfterRun)
    }

    /// The same for two values whose `on_usage` is one function.
    #[doc(hidden)]
    fn usage_identity(&self) -> Option<u64> {
        None
    }
}

/// The text of a reply, piece by piece. An error ends it, and fails the run.
pub type TextStream = LocalBoxStream<'static, Result<String>>;

/// Makes the text that is shown and kept from the text that the model writes.
pub type TextTransform = Box<dyn FnOnce(TextStream) -> TextStream>;

/// Names a method of [`Hooks`]. `BeforeRun` stands for `plan_run` too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after its method")]
pub enum HookName {
    BeforeRun,
    BeforeStep,
    BeforeTool,
    AfterTool,
    AfterRun,
    TransformText,
    OnUsage,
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

/// What a run starts from.
#[derive(Default)]
pub struct RunPlan {
    pub(crate) input: Vec<Message>,
    pub(crate) is_changed: bool,
    pub(crate) sources: Vec<Source>,
    pub(crate) block: Option<String>,
}

impl RunPlan {
    /// The run's input, with the changes of earlier hooks.
    pub fn input(&self) -> &[Message] {
        &self.input
    }

    /// Replaces the input. The new messages keep its scopes.
    pub fn set_input(&mut self, input: Vec<Message>) {
        (self.input, self.is_changed) = (input, true);
    }

    /// Adds a source to the run's first reply.
    pub fn cite(&mut self, source: Source) {
        self.sources.push(source);
    }

    /// Completes the run with `answer`. No model gets the input, now or later.
    pub fn block(&mut self, answer: &str) {
        self.block = Some(answer.to_owned());
    }
}

/// The settings of the next step. A change applies to this step only.
pub struct StepPlan {
    pub(crate) step: u64,
    /// The agent's lane, up to this step.
    pub(crate) branch: Branch,
    /// Empty to go by the agent's roles.
    pub(crate) models: Vec<ModelRef>,
    pub(crate) system: Option<SharedMessage>,
    pub(crate) tools: ToolSet,
    pub(crate) tool_choice: Option<ToolChoice>,
    pub(crate) extra_messages: Vec<Message>,
    pub(crate) sources: Vec<Source>,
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

    /// Adds a message to the end of this step's request. It is not kept, and can be neither a call nor a result.
    pub fn add_message(&mut self, message: Message) {
        self.extra_messages.push(message);
    }

    /// Adds a source to this step's reply.
    pub fn cite(&mut self, source: Source) {
        self.sources.push(source);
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
