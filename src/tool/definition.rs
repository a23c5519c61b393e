//! A tool as its author writes it.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;

use super::context::ToolContext;
use super::schema::Schema;
use crate::error::Result;
use crate::host::{AsyncFn, Millis};
use crate::message::{JsonText, ToolOutput};
use crate::scope::Scopes;
use crate::wait::to_millis;

/// A function that a model may call.
///
/// ```
/// use agentfold::{JsonText, Result, Tool, ToolContext, ToolDefinition, ToolOutput, async_trait};
///
/// struct Weather;
///
/// #[derive(serde::Deserialize)]
/// struct Place {
///     city: String,
/// }
///
/// #[async_trait(?Send)]
/// impl Tool for Weather {
///     fn definition(&self) -> ToolDefinition {
///         let schema = r#"{ "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"] }"#;
///         ToolDefinition::new("weather", "Current weather", schema).idempotent()
///     }
///
///     async fn call(&self, args: JsonText, _: &ToolContext) -> Result<ToolOutput> {
///         let Place { city } = args.parse()?;
///         Ok(ToolOutput::text(&format!("4 °C and raining in {city}")))
///     }
/// }
/// ```
#[async_trait(?Send)]
pub trait Tool {
    /// What the model is told, and how the tool's calls are treated. It is asked once, when an agent gets the tool.
    fn definition(&self) -> ToolDefinition;

    /// Runs the tool. `args` match the definition's schema.
    ///
    /// An error's message is sent to the model as the call's result, and the run continues. An abort or a time-out
    /// drops the future.
    async fn call(&self, args: JsonText, context: &ToolContext) -> Result<ToolOutput>;
}

/// Describes a [`Tool`].
#[derive(Clone)]
pub struct ToolDefinition {
    pub(crate) name: String,
    pub(crate) description: Rc<str>,
    pub(crate) parameters: Schema,
    /// Checks the result.
    pub(crate) output: Option<Schema>,
    pub(crate) approval: Approval,
    pub(crate) is_idempotent: bool,
    pub(crate) is_serial: bool,
    pub(crate) is_strict: bool,
    pub(crate) timeout: Option<Millis>,
    pub(crate) scopes: Scopes,
    /// Without it, the tool may be called with any data.
    pub(crate) clearance: Option<Clearance>,
}

#[derive(Clone)]
pub struct Clearance {
    pub scopes: Scopes,
    pub otherwise: IfNotCleared,
}

/// What becomes of a call that was made from data which its tool is not cleared for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum IfNotCleared {
    /// It gets an error result that names the labels.
    Deny,
    /// It waits for an approval, whose [`Pending::scopes`](crate::Pending) names the labels.
    Ask,
}

#[derive(Clone)]
pub enum Approval {
    Never,
    Always,
    /// The function is given the arguments.
    Ask(AsyncFn<JsonText, bool>),
}

impl ToolDefinition {
    /// `name` starts with a letter or `_`, and has up to 64 letters, digits, `_` and `-`. `parameters` is a JSON Schema whose type is `object`.
    pub fn new(name: &str, description: &str, parameters: &str) -> Self {
        Self {
            name: name.to_owned(),
            description: description.into(),
            parameters: Schema::plain(parameters),
            output: None,
            approval: Approval::Never,
            is_idempotent: false,
            is_serial: false,
            is_strict: false,
            timeout: None,
            scopes: Scopes::default(),
            clearance: None,
        }
    }

    /// Pauses the run at each call until you decide. What you approve runs unchanged, and never twice.
    pub fn needs_approval(self) -> Self {
        Self { approval: Approval::Always, ..self }
    }

    /// As [`needs_approval`](Self::needs_approval), for the calls whose arguments `is_needed` picks. If it fails, so
    /// does the run.
    pub fn needs_approval_if(self, is_needed: impl Fn(&JsonText) -> Result<bool> + 'static) -> Self {
        Self {
            approval: Approval::Ask(Rc::new(move |args| std::future::ready(is_needed(&args)).boxed_local())),
            ..self
        }
    }

    /// Marks the tool as safe to run again after a crash. Without this, the model is told that the outcome is unknown.
    pub fn idempotent(self) -> Self {
        Self { is_idempotent: true, ..self }
    }

    /// Keeps its calls from overlapping any other call of their step.
    pub fn serial(self) -> Self {
        Self { is_serial: true, ..self }
    }

    /// Asks the provider to let the model write only arguments that match the schema.
    pub fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }

    /// Limits each call's time, in place of the agent's [`tool_timeout`](crate::AgentBuilder::tool_timeout).
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(to_millis(timeout)), ..self }
    }

    /// Labels its results and errors, so that only models which are cleared for the label see them.
    pub fn scope(mut self, label: &str) -> Self {
        self.scopes.insert(label.trim());
        self
    }

    /// Lets a call run only if `labels` holds every label on the request that led to it. An empty list clears the tool
    /// for unlabelled data alone.
    pub fn allow_scopes(self, labels: &[&str], otherwise: IfNotCleared) -> Self {
        let scopes = labels.iter().map(|label| label.trim()).collect();
        Self { clearance: Some(Clearance { scopes, otherwise }), ..self }
    }
}
