//! One model turn.

use std::rc::Rc;

use super::{Agent, Session};
use crate::context::{Body, Progress, Turn, fresh_call_id};
use crate::error::{Code, Error, Result};
use crate::event::{Delta, Event};
use crate::message::{Message, Role, SharedMessage};
use crate::model::{Chain, Observer, Router};
use crate::tool::{self, Tool};
use crate::wire::{ChatRequest, Listener, ToolChoice};

/// What a step will ask with, which `beforeStep` may change.
pub struct Plan {
    /// Empty to go by the agent's roles.
    pub chain: Chain,
    pub system: Option<SharedMessage>,
    pub tools: Vec<Rc<Tool>>,
    pub tool_choice: Option<ToolChoice>,
    pub stop: bool,
}

impl Agent {
    pub(super) async fn ask_model(&self) -> Result<()> {
        let progress = self.session.branch().progress();
        self.add_input(self.session.take_steering(), &progress.terms.scopes)?;
        let step = progress.steps + 1;
        let plan = self.before_step(step, self.plan(step)).await?;
        if plan.stop {
            self.stopped.set(true);
            return Ok(());
        }

        let request = self.request(&plan, &progress)?;
        let scopes = request.scopes();
        let offered = if plan.tool_choice == Some(ToolChoice::None) { Vec::new() } else { plan.tools };
        let chain = if plan.chain.is_empty() {
            self.settings.roles.for_step(!offered.is_empty())
        } else {
            &plan.chain
        };
        self.offered.replace(offered);
        if let Some(first) = Router::cleared(chain, &scopes)?.first() {
            self.session.emit(&Event::StepStart { step, model: &first.id });
        }

        let started = self.session.host.date();
        let mut observer = StepObserver { session: &self.session, call_ids: Vec::new() };
        let (reply, model) = self.router().chat(chain, &request, &mut observer).await?;
        let turn = Turn { model: model.id.clone(), usage: reply.usage, finish: reply.finish, started };
        self.record_reply(Message { role: Role::Assistant(reply.message), scopes }, turn);
        Ok(())
    }

    /// Tells the reader that the last reply's calls, if it had any, are dealt with.
    pub(super) fn end_step(&self) {
        let progress = self.session.branch().progress();
        if let Some((_, turn)) = progress.last_reply {
            let Turn { ref model, usage, finish, .. } = *turn;
            self.session.emit(&Event::StepEnd { step: progress.steps, model, usage, finish });
        }
    }

    fn router(&self) -> Router<'_> {
        Router { host: &*self.session.host, retry: self.settings.retry, timeouts: self.settings.timeouts }
    }

    fn plan(&self, step: u64) -> Plan {
        Plan {
            chain: Vec::new(),
            system: self.settings.system.clone(),
            tools: self.settings.tools.clone(),
            // Forced at every step, a choice would never let the model answer.
            tool_choice: self.settings.tool_choice.clone().filter(|choice| step == 1 || !choice.is_forced()),
            stop: false,
        }
    }

    fn request(&self, plan: &Plan, progress: &Progress) -> Result<ChatRequest> {
        check_tool_choice(plan.tool_choice.as_ref(), &plan.tools)?;
        let mut messages = self.session.branch().messages();
        if let Some(system) = &plan.system {
            messages.insert(0, system.clone());
        }
        Ok(ChatRequest {
            messages,
            tools: plan.tools.clone(),
            tool_choice: plan.tool_choice.clone(),
            generation: self.settings.generation.clone(),
            run_scopes: progress.terms.scopes.clone(),
        })
    }

    fn record_reply(&self, reply: Message, turn: Turn) {
        let reply = SharedMessage::new(reply);
        self.session.record(Body::Message(reply.clone(), Some(Rc::new(turn))));
        self.session.emit(&Event::Message(&reply));
        reply.calls().iter().for_each(|call| self.session.emit(&Event::ToolCall(call)));
        if reply.calls().is_empty() {
            self.end_step();
        }
    }
}

pub fn check_tool_choice(choice: Option<&ToolChoice>, tools: &[Rc<Tool>]) -> Result<()> {
    let problem = match choice {
        Some(ToolChoice::Named(name)) if tool::find(tools, name).is_none() => {
            format!("toolChoice names \"{name}\", but the tools are: {}", tool::names(tools))
        }
        Some(ToolChoice::Required) if tools.is_empty() => {
            "toolChoice is required, but there are no tools".into()
        }
        _ => return Ok(()),
    };
    Err(Error::new(Code::InvalidConfig, problem))
}

struct StepObserver<'a> {
    session: &'a Session,
    /// Of the calls that are streaming, which are not in the tree yet.
    call_ids: Vec<String>,
}

impl Listener for StepObserver<'_> {
    fn delta(&mut self, delta: Delta) {
        self.session.emit(&Event::Delta(delta));
    }

    fn call_id(&mut self, given: &str) -> String {
        let is_taken =
            self.session.context.borrow().has_call(given) || self.call_ids.iter().any(|id| id == given);
        let id = if given.is_empty() || is_taken {
            fresh_call_id(self.session.host.random())
        } else {
            given.into()
        };
        self.call_ids.push(id.clone());
        id
    }
}

impl Observer for StepObserver<'_> {
    fn withdraw(&mut self, retry: &Event) {
        self.call_ids.clear();
        self.session.emit(retry);
    }
}
