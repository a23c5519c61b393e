//! Hooks that are JavaScript functions, and the changes that they ask for.

use std::rc::Rc;

use async_trait::async_trait;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::bridge::Callback;
use super::model_choice::ChainOption;
use super::tool::ToolsOption;
use super::transform::JsTransform;
use crate::agent::{HookChain, HookContext, HookName, Hooks, RunPlan, StepPlan, TextTransform, Verdict};
use crate::error::{Code, Result};
use crate::event::RunResult;
use crate::history::Branch;
use crate::json::{self, Raw, Writer};
use crate::message::{JsonText, MessageJson, Role, SharedMessage, SourceJson, ToolCall, ToolOutput};
use crate::read::{self, Name, RawJson};
use crate::usage::UsageReport;
use crate::wire::ToolChoice;

/// The option `hooks`.
#[derive(Deserialize)]
#[serde(rename = "an object or an array of objects")]
pub enum HooksOption {
    #[serde(rename = "<array>")]
    List(Vec<JsHooks>),
    #[serde(rename = "<object>")]
    One(Box<JsHooks>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JsHooks {
    before_run: Option<Callback>,
    before_step: Option<Callback>,
    before_tool: Option<Callback>,
    after_tool: Option<Callback>,
    after_run: Option<Callback>,
    transform_text: Option<JsTransform>,
    on_usage: Option<Callback>,
    #[serde(rename = "$usageIdentity")]
    usage_identity: Option<u64>,
    /// Whether `before_step` is told what the user has asked, and reads nothing else of the history.
    #[serde(rename = "$readsInput")]
    reads_input: bool,
}

#[derive(Deserialize)]
struct RunChange {
    messages: Option<Vec<MessageJson>>,
    sources: Vec<SourceJson>,
    block: Option<Denial>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StepChange {
    model: Option<ChainOption>,
    tools: Option<ToolsOption>,
    tool_choice: Option<ToolChoiceOption>,
    system: Option<String>,
    extra_messages: Vec<MessageJson>,
    sources: Vec<SourceJson>,
    stop: bool,
}

#[derive(Deserialize)]
struct CallChange {
    args: Option<RawJson>,
    deny: Option<Denial>,
}

/// Any value but `false` refuses, so that a guard which returns the wrong kind still guards.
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

impl Denial {
    fn into_reason(self) -> Option<String> {
        match self {
            Self::Reason(reason) => Some(reason),
            Self::Flag(true) | Self::Other => Some(String::new()),
            Self::Flag(false) => None,
        }
    }
}

impl HooksOption {
    /// A run's hooks follow the agent's. Only one object replaces another, key by key.
    pub fn chain(agent: Option<&Self>, run: Option<&Self>) -> HookChain {
        let mut chain = HookChain::default();
        if let (Some(Self::One(agent)), Some(Self::One(run))) = (agent, run) {
            chain.push(Rc::new(run.or(**agent)));
            return chain;
        }
        for option in [agent, run].into_iter().flatten() {
            option.all().iter().for_each(|&hooks| chain.push(Rc::new(hooks)));
        }
        chain
    }

    pub fn has_only_on_usage(&self) -> bool {
        use HookName::{AfterRun, AfterTool, BeforeRun, BeforeStep, BeforeTool, TransformText};
        let others = [BeforeRun, BeforeStep, BeforeTool, AfterTool, AfterRun, TransformText];
        !self.all().iter().any(|hooks| others.iter().any(|&name| hooks.has(name)))
    }

    fn all(&self) -> &[JsHooks] {
        match self {
            Self::List(list) => list,
            Self::One(hooks) => std::slice::from_ref(hooks),
        }
    }
}

impl JsHooks {
    /// Each of these hooks, or else the other's.
    fn or(self, other: Self) -> Self {
        Self {
            before_run: self.before_run.or(other.before_run),
            before_step: self.before_step.or(other.before_step),
            before_tool: self.before_tool.or(other.before_tool),
            after_tool: self.after_tool.or(other.after_tool),
            after_run: self.after_run.or(other.after_run),
            transform_text: self.transform_text.or(other.transform_text),
            on_usage: self.on_usage.or(other.on_usage),
            usage_identity: self.usage_identity.or(other.usage_identity),
            reads_input: if self.before_step.is_some() { self.reads_input } else { other.reads_input },
        }
    }

    fn get(&self, hook: HookName) -> (&'static str, Option<Callback>) {
        match hook {
            HookName::BeforeRun => ("beforeRun", self.before_run),
            HookName::BeforeStep => ("beforeStep", self.before_step),
            HookName::BeforeTool => ("beforeTool", self.before_tool),
            HookName::AfterTool => ("afterTool", self.after_tool),
            HookName::AfterRun => ("afterRun", self.after_run),
            HookName::OnUsage => ("onUsage", self.on_usage),
            HookName::TransformText => ("transformText", self.transform_text.map(|it| it.open)),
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

/// The step as the agent and earlier hooks have planned it.
fn write_plan(plan: &StepPlan, out: &mut Writer) {
    out.field("step", plan.step).field("toolChoice", &plan.tool_choice);
    if let Some(Role::System(content)) = plan.system.as_ref().map(|message| &message.role) {
        out.field("system", content);
    }
    out.key("toolNames").array(|out| plan.tools.all().iter().for_each(|tool| out.value(tool.name())));
}

/// What the user has written since the lane's last answer, newest first, and whether the model has yet to reply to it.
fn write_open_input(branch: &Branch, out: &mut Writer) {
    let (mut input, mut has_reply, mut is_new) = (String::new(), false, false);
    for message in branch.entries().filter_map(|entry| entry.message()) {
        match &message.role {
            Role::User(content) => {
                input.push_str(&content.text());
                input.push('\n');
                is_new |= !has_reply;
            }
            Role::Assistant(reply) if reply.calls.is_empty() && !input.is_empty() => break,
            Role::Assistant(_) => has_reply = true,
            Role::System(_) | Role::Tool(_) => {}
        }
    }
    out.field("$input", &input).field("$isNewInput", is_new);
}

fn read_change<Change: DeserializeOwned>(json: &str, name: &str) -> Result<Option<Change>> {
    read::from_text(json, name, Code::InvalidConfig)
}

#[async_trait(?Send)]
impl Hooks for JsHooks {
    async fn plan_run(&self, plan: &mut RunPlan, context: &HookContext) -> Result<()> {
        let reply =
            self.call(HookName::BeforeRun, context, &|out| out.key("messages").value(plan.input())).await?;
        let Some(change) = read_change::<RunChange>(&reply, "beforeRun()")? else { return Ok(()) };
        if let Some(messages) = change.messages {
            plan.set_input(MessageJson::into_messages(messages));
        }
        plan.sources.append(&mut SourceJson::into_sources(change.sources));
        plan.block = change.block.and_then(Denial::into_reason);
        Ok(())
    }

    async fn before_step(&self, plan: &mut StepPlan, context: &HookContext) -> Result<()> {
        let write_input = |out: &mut Writer| {
            write_plan(plan, out);
            if self.reads_input {
                write_open_input(&plan.branch, out);
            }
        };
        let reply = self.call(HookName::BeforeStep, context, &write_input).await?;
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
        plan.extra_messages.append(&mut MessageJson::into_messages(change.extra_messages));
        plan.sources.append(&mut SourceJson::into_sources(change.sources));
        plan.stops = change.stop;
        Ok(())
    }

    fn transform_text(&self, context: &HookContext) -> Option<TextTransform> {
        let (transform, scopes) = (self.transform_text?, context.scopes.clone());
        Some(Box::new(move |input| transform.apply(input, &scopes)))
    }

    async fn on_usage(&self, report: &UsageReport, context: &HookContext) -> Result<()> {
        let write_input = |out: &mut Writer| {
            out.field("id", &report.id).field("model", &report.model).field("usage", report.usage);
        };
        self.call(HookName::OnUsage, context, &write_input).await.map(drop)
    }

    async fn before_tool(&self, call: &ToolCall, context: &HookContext) -> Result<Verdict> {
        let reply = self.call(HookName::BeforeTool, context, &|out| out.key("call").value(call)).await?;
        let Some(CallChange { args, deny }) = read_change(&reply, "beforeTool()")? else {
            return Ok(Verdict::Allow);
        };
        Ok(match deny.and_then(Denial::into_reason) {
            Some(reason) => Verdict::Deny(reason),
            None => args.map_or(Verdict::Allow, |it| Verdict::Change(JsonText::new(it.0))),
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

    fn reads_history(&self) -> bool {
        self.after_run.is_some() || (self.before_step.is_some() && !self.reads_input)
    }

    fn usage_identity(&self) -> Option<u64> {
        self.usage_identity
    }
}
