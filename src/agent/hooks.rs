//! Calls the five hooks, and reads the changes that they ask for.

use super::Agent;
use super::plan::Plan;
use super::settings::{read_system, read_tools};
use crate::error::{Code, Error, Handle, Result};
use crate::event::RunResult;
use crate::field::{Field, parse};
use crate::json::{self, Kind, Raw, Writer};
use crate::message::{Message, ToolCall};
use crate::scope::Scopes;
use crate::time::{before, deadline};
use crate::tool::Outcome;
use crate::wire::ToolChoice;

pub const HOOK_NAMES: [&str; 5] = ["beforeRun", "beforeStep", "beforeTool", "afterTool", "afterRun"];

#[derive(Clone, Copy)]
pub struct Hook {
    pub name: &'static str,
    pub function: Handle,
}

pub struct Hooks {
    pub before_run: Option<Hook>,
    pub before_step: Option<Hook>,
    pub before_tool: Option<Hook>,
    pub after_tool: Option<Hook>,
    pub after_run: Option<Hook>,
}

pub enum Verdict {
    Allow,
    /// Run it with these arguments, as JSON.
    Change(String),
    Deny(String),
}

impl Agent {
    /// The input to use instead, if the hook gave one.
    pub(super) async fn before_run(
        &self,
        input: &[Message],
        scopes: &Scopes,
    ) -> Result<Option<Vec<Message>>> {
        let Some(hook) = self.settings.hooks.before_run else { return Ok(None) };
        let reply = self.call_hook(hook, scopes, &|out| out.key("messages").value(input)).await?;
        hook.read(&reply, &["messages"], |change| {
            let messages = change.get("messages");
            if messages.is_set() { messages.list(Message::read).map(Some) } else { Ok(None) }
        })
    }

    pub(super) async fn before_step(&self, step: u64) -> Result<Plan> {
        let mut plan = Plan::new(&self.settings, step);
        let Some(hook) = self.settings.hooks.before_step else { return Ok(plan) };
        let reply = self.call_hook(hook, &self.scopes(), &|out| out.key("step").value(step)).await?;
        hook.read(&reply, &["model", "tools", "toolChoice", "system", "stop"], |change| {
            plan.chain = self.settings.registry.read_chain(&change.get("model"))?;
            if change.get("tools").is_set() {
                plan.tools = read_tools(&change.get("tools"), self.settings.folding)?;
            }
            if change.get("system").is_set() {
                plan.system = read_system(&change.get("system"))?;
            }
            plan.tool_choice = ToolChoice::read(&change.get("toolChoice"))?.or(plan.tool_choice.take());
            plan.stop = change.get("stop").flag()?.unwrap_or_default();
            Ok(plan)
        })
    }

    pub(super) async fn before_tool(&self, call: &ToolCall, scopes: &Scopes) -> Result<Verdict> {
        let Some(hook) = self.settings.hooks.before_tool else { return Ok(Verdict::Allow) };
        let reply = self.call_hook(hook, scopes, &|out| out.key("call").value(call)).await?;
        hook.read(&reply, &["args", "deny"], |change| {
            let (deny, args) = (change.json.get("deny"), change.json.get("args"));
            Ok(if deny.is_set() && deny.raw() != "false" {
                Verdict::Deny(deny.text().into_owned())
            } else if args.is_set() {
                Verdict::Change(args.to_json())
            } else {
                Verdict::Allow
            })
        })
    }

    pub(super) async fn after_tool(
        &self,
        call: &ToolCall,
        outcome: Outcome,
        scopes: &Scopes,
    ) -> Result<Outcome> {
        let Some(hook) = self.settings.hooks.after_tool else { return Ok(outcome) };
        let write_input = |out: &mut Writer| {
            out.field("call", call)
                .field("result", Raw(&outcome.value.json))
                .field("isParts", outcome.is_parts)
                .field("isError", outcome.is_error);
        };
        let reply = self.call_hook(hook, scopes, &write_input).await?;
        hook.read(&reply, &["result", "isError"], |change| {
            let is_error = change.get("isError").flag()?.unwrap_or(outcome.is_error);
            Ok(match change.json.get("result") {
                result if result.kind() == Kind::Object => {
                    let changed = Outcome::read(result);
                    Outcome { is_error: is_error || changed.is_error, ..changed }
                }
                _ => Outcome { is_error, ..outcome },
            })
        })
    }

    /// An abort does not cut this short: the hook is where a caller saves what an aborted run left.
    pub(super) async fn after_run(&self, result: &RunResult) -> Result<()> {
        let Some(hook) = self.settings.hooks.after_run else { return Ok(()) };
        let (host, scopes, timeout) = (self.desk.host(), self.scopes(), self.settings.tool_timeout);
        let write_input = |out: &mut Writer| out.key("result").value(result);
        match before(host, deadline(host, timeout), self.call_hook(hook, &scopes, &write_input)).await {
            Some(reply) => reply.map(drop),
            None => {
                Err(Error::new(Code::Timeout, format!("afterRun took over {timeout} ms (timeouts.toolMs)")))
            }
        }
    }

    /// The labels on all that the run has seen.
    fn scopes(&self) -> Scopes {
        let mut scopes = self.desk.branch().scopes();
        scopes.add(&self.desk.progress().start.scopes);
        scopes.add(&self.settings.scopes);
        scopes
    }

    async fn call_hook(
        &self,
        hook: Hook,
        scopes: &Scopes,
        write_input: &dyn Fn(&mut Writer),
    ) -> Result<String> {
        let input = json::object(|out| write_input(out.field("scopes", scopes.labels())));
        let reply = self.desk.host().call(hook.function, &input).await;
        reply.map_err(|thrown| thrown.into_error(Code::HookFailed, &format!("{} threw", hook.name)))
    }
}

impl Hook {
    fn read<T>(self, reply: &str, keys: &[&str], read_change: impl FnOnce(&Field) -> Result<T>) -> Result<T> {
        let name = format!("{}()", self.name);
        let document = parse(reply, &name, Code::InvalidConfig)?;
        let change = Field::new(document.root(), &name, Code::InvalidConfig);
        change.optional_object(keys)?;
        read_change(&change)
    }
}
