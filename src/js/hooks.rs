//! Hooks that are JavaScript functions, and the changes that they ask for.

use async_trait::async_trait;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::bridge::Callback;
use super::model::ChainOption;
use super::tool::ToolsOption;
use crate::agent::{HookContext, HookName, Hooks, StepPlan, Verdict};
use crate::error::{Code, Result};
use crate::event::RunResult;
use crate::json::{self, Raw, Writer};
use crate::message::{JsonText, Message, MessageJson, SharedMessage, ToolCall, ToolOutput};
use crate::read::{self, Name, RawJson};
use crate::wire::ToolChoice;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JsHooks {
    before_run: Option<Callback>,
    before_step: Option<Callback>,
    before_tool: Option<Callback>,
    after_tool: Option<Callback>,
    after_run: Option<Callback>,
}

#[derive(Deserialize)]
struct RunChange {
    messages: Option<Vec<MessageJson>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StepChange {
    model: Option<ChainOption>,
    tools: Option<ToolsOption>,
    tool_choice: Option<ToolChoiceOption>,
    system: Option<String>,
    stop: bool,
}

#[derive(Deserialize)]
struct CallChange {
    args: Option<RawJson>,
    deny: Option<Denial>,
}

#[derive(Deserialize)]
enum Denial {
    #[serde(rename = "<boolean>")]
    Flag(bool),
    #[serde(rename = "<string>")]
    Reason(String),
    #[serde(rename = "<any>")]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResultChange {
    /// An envelope, as a tool's result crosses in.
    result: Option<RawJson>,
    is_error: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolChoiceOption {
    Auto,
    None,
    Required,
    #[serde(rename = "<object>")]
    Named {
        name: Name,
    },
}

impl From<&ToolChoiceOption> for ToolChoice {
    fn from(option: &ToolChoiceOption) -> Self {
        match option {
            ToolChoiceOption::Auto => Self::Auto,
            ToolChoiceOption::None => Self::None,
            ToolChoiceOption::Required => Self::Required,
            ToolChoiceOption::Named { name } => Self::Named(name.0.clone()),
        }
    }
}

impl JsHooks {
    /// Each of these hooks, or else the other's.
    pub fn or(self, other: Self) -> Self {
        Self {
            before_run: self.before_run.or(other.before_run),
            before_step: self.before_step.or(other.before_step),
            before_tool: self.before_tool.or(other.before_tool),
            after_tool: self.after_tool.or(other.after_tool),
            after_run: self.after_run.or(other.after_run),
        }
    }

    fn get(&self, hook: HookName) -> (&'static str, Option<Callback>) {
        match hook {
            HookName::BeforeRun => ("beforeRun", self.before_run),
            HookName::BeforeStep => ("beforeStep", self.before_step),
            HookName::BeforeTool => ("beforeTool", self.before_tool),
            HookName::AfterTool => ("afterTool", self.after_tool),
            HookName::AfterRun => ("afterRun", self.after_run),
        }
    }

    /// Gives the JSON of the hook's change, which is `null` for none.
    async fn call(
        &self,
        hook: HookName,
        context: &HookContext,
        write_input: &dyn Fn(&mut Writer),
    ) -> Result<String> {
        let (name, Some(function)) = self.get(hook) else { return Ok("null".to_owned()) };
        let reply = function
            .call_hook(name, &json::object(|out| write_input(out.field("scopes", context.scopes.labels()))));
        reply.await
    }
}

fn read_change<Change: DeserializeOwned>(json: &str, name: &str) -> Result<Option<Change>> {
    read::from_text(json, name, Code::InvalidConfig)
}

#[async_trait(?Send)]
impl Hooks for JsHooks {
    async fn before_run(&self, input: &[Message], context: &HookContext) -> Result<Option<Vec<Message>>> {
        let reply = self.call(HookName::BeforeRun, context, &|out| out.key("messages").value(input)).await?;
        let change = read_change::<RunChange>(&reply, "beforeRun()")?;
        Ok(change.and_then(|change| change.messages).map(MessageJson::into_messages))
    }

    async fn before_step(&self, plan: &mut StepPlan, context: &HookContext) -> Result<()> {
        let reply = self.call(HookName::BeforeStep, context, &|out| out.key("step").value(plan.step)).await?;
        let Some(change) = read_change::<StepChange>(&reply, "beforeStep()")? else { return Ok(()) };
        if let Some(ChainOption(models)) = change.model {
            plan.models = models;
        }
        if let Some(tools) = change.tools {
            plan.tools = tools.current()?;
        }
        if let Some(choice) = &change.tool_choice {
            plan.tool_choice = Some(choice.into());
        }
        if let Some(system) = change.system {
            plan.system = SharedMessage::system_prompt(&system);
        }
        plan.stops = change.stop;
        Ok(())
    }

    async fn before_tool(&self, call: &ToolCall, context: &HookContext) -> Result<Verdict> {
        let reply = self.call(HookName::BeforeTool, context, &|out| out.key("call").value(call)).await?;
        let Some(CallChange { args, deny }) = read_change(&reply, "beforeTool()")? else {
            return Ok(Verdict::Allow);
        };
        Ok(match deny {
            Some(Denial::Reason(reason)) => Verdict::Deny(reason),
            Some(Denial::Flag(true) | Denial::Other) => Verdict::Deny(String::new()),
            Some(Denial::Flag(false)) | None => {
                args.map_or(Verdict::Allow, |it| Verdict::Change(JsonText::new(it.0)))
            }
        })
    }

    async fn after_tool(
        &self,
        call: &ToolCall,
        output: ToolOutput,
        context: &HookContext,
    ) -> Result<ToolOutput> {
        let write_input = |out: &mut Writer| {
            out.field("call", call)
                .field("result", Raw(output.value().as_str()))
                .field("isParts", output.is_parts())
                .field("isError", output.is_error());
        };
        let reply = self.call(HookName::AfterTool, context, &write_input).await?;
        let Some(change) = read_change::<ResultChange>(&reply, "afterTool()")? else { return Ok(output) };
        let is_error = change.is_error.unwrap_or(output.is_error());
        Ok(match change.result.map(|envelope| ToolOutput::parse_stored(&envelope.0)) {
            Some(changed) if changed.is_error() => changed,
            Some(changed) => changed.with_error(is_error),
            None => output.with_error(is_error),
        })
    }

    async fn after_run(&self, result: &RunResult, context: &HookContext) -> Result<()> {
        self.call(HookName::AfterRun, context, &|out| out.key("result").value(result)).await.map(drop)
    }

    fn has(&self, hook: HookName) -> bool {
        self.get(hook).1.is_some()
    }
}
