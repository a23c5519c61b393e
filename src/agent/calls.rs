//! The calls of one step. Each goes through validation, `beforeTool`, `needsApproval` and `execute`, and gets
//! one result. Where it stands is in the history, so a resumed run goes on from there.

use std::rc::Rc;

use futures::FutureExt;

use super::Agent;
use super::hooks::Verdict;
use crate::error::{Code, Result};
use crate::event::Event;
use crate::history::{Answer, CallStart, CallState, Child, EntryKind, OpenCall, Wait, fresh_call_id};
use crate::json;
use crate::message::{Args, Message, Role, SharedMessage, ToolCall, ToolResult, Value};
use crate::scope::Scopes;
use crate::tool::{self, Approval, Outcome, Tool, Work, batches, run_together};

/// One call on its way. Each stage gives its result, or `None` if it waits for the caller.
struct Call<'a> {
    agent: &'a Agent,
    open: &'a OpenCall,
    /// The step's sub-agents that began before the run was resumed.
    children: &'a [Rc<Child>],
    tool: Rc<Tool>,
    /// Gains the labels of what the core itself reads for the call.
    scopes: Scopes,
}

impl Agent {
    pub(super) async fn run_tools(&self, calls: Vec<OpenCall>) -> Result<()> {
        let is_serial =
            |open: &OpenCall| self.settings.serial || self.tool(open).is_some_and(|tool| tool.serial);
        let is_resumed = calls.iter().any(|open| matches!(open.state, CallState::Started(_)));
        let children = if is_resumed { self.desk.branch().unfinished_children().all } else { Vec::new() };
        for batch in batches(&calls, is_serial) {
            let tasks = batch.iter().map(|open| self.run_call(open, &children).boxed_local());
            run_together(tasks.collect()).await?;
            if self.settings.serial && self.is_waiting.get() {
                break;
            }
        }
        self.end_step();
        Ok(())
    }

    async fn run_call(&self, open: &OpenCall, children: &[Rc<Child>]) -> Result<()> {
        let scopes = self.result_scopes(open);
        match self.tool(open) {
            Some(tool) => {
                let mut call = Call { agent: self, open, children, tool, scopes };
                match call.advance().await? {
                    Some(outcome) => self.record_result(open, &outcome, call.scopes),
                    None => self.is_waiting.set(true),
                }
            }
            None if matches!(open.state, CallState::Started(_)) => {
                self.record_result(open, &Outcome::error(open.closing_text()), scopes);
            }
            None => {
                let (name, known) = (&open.call.name, tool::names(&self.offered.borrow()));
                let problem = format!("There is no tool named \"{name}\". The tools are: {known}.");
                self.record_result(open, &Outcome::error(&problem), scopes);
            }
        }
        self.desk.flush().await
    }

    fn record_result(&self, open: &OpenCall, outcome: &Outcome, scopes: Scopes) {
        let (call, is_error) = (&open.call, outcome.is_error);
        let result = ToolResult { call_id: call.id.clone(), content: outcome.content(), is_error };
        let message = Message { role: Role::Tool(result), scopes };
        // What `unfold` gives is a bounded piece already.
        if self.tool(open).is_some_and(|tool| tool.work == Work::Unfold) {
            self.desk.record(EntryKind::Message(SharedMessage::new(message), None));
        } else {
            self.desk.record(self.result_entry(message));
        }
        self.desk.emit(&Event::ToolResult {
            call,
            result: &outcome.value.json,
            is_error,
            is_parts: outcome.is_parts,
        });
    }

    fn result_scopes(&self, open: &OpenCall) -> Scopes {
        let mut scopes = open.scopes.clone();
        scopes.add(&self.desk.progress().start.scopes);
        scopes.add(&self.tool_scopes(&open.call.name));
        scopes
    }

    pub(super) fn tool_scopes(&self, name: &str) -> Scopes {
        tool::find(&self.offered.borrow(), name).map(|tool| tool.scopes.clone()).unwrap_or_default()
    }

    fn tool(&self, open: &OpenCall) -> Option<Rc<Tool>> {
        tool::find(&self.offered.borrow(), &open.call.name).cloned()
    }
}

impl Call<'_> {
    async fn advance(&mut self) -> Result<Option<Outcome>> {
        match &self.open.state {
            CallState::Queued => self.admit().await,
            CallState::Pending(_) => Ok(None),
            CallState::Decided(wait, decision) => match &decision.answer {
                Answer::Approved => self.run_stored(&wait.args, Some(&decision.id)).await,
                Answer::Denied(reason) => Ok(Some(denial(reason))),
                Answer::Result(result) => {
                    let outcome = self.tool.check_result(self.agent.checker(), Outcome::parse(result)).await;
                    self.finish(&self.with_args(&wait.args), outcome).await
                }
            },
            // A child knows where it stands, so taking it up again repeats nothing.
            CallState::Started(start) if self.tool.idempotent || matches!(self.tool.work, Work::Child(_)) => {
                self.run_stored(start.args.as_ref().unwrap_or(&self.open.call.args), None).await
            }
            CallState::Started(_) => Ok(Some(Outcome::error(self.open.closing_text()))),
        }
    }

    async fn admit(&mut self) -> Result<Option<Outcome>> {
        let mut call = self.open.call.clone();
        let mut args = self.check(&call).await;
        if args.is_ok() {
            match self.agent.before_tool(&call, &self.scopes).await? {
                Verdict::Allow => {}
                Verdict::Change(changed) => {
                    call.args = changed.into();
                    args = self.check(&call).await;
                }
                Verdict::Deny(reason) => args = Err(denial(&reason)),
            }
        }
        match args {
            Err(refusal) => Ok(Some(refusal)),
            Ok(args) if self.needs_approval(&args).await? => self.wait(call.args, true).await,
            Ok(args) => self.run(&call, &args, None).await,
        }
    }

    /// Stored arguments pass no hook again. They are validated only to get the schema's value of them.
    async fn run_stored(&mut self, args: &Args, approval: Option<&str>) -> Result<Option<Outcome>> {
        let call = self.with_args(args);
        match self.check(&call).await {
            Ok(args) => self.run(&call, &args, approval).await,
            Err(refusal) => Ok(Some(refusal)),
        }
    }

    async fn run(
        &mut self,
        call: &ToolCall,
        args: &Value,
        approval: Option<&str>,
    ) -> Result<Option<Outcome>> {
        let agent = self.agent;
        if self.tool.work == Work::Caller {
            return self.wait(call.args.clone(), false).await;
        }
        let changed = Some(&call.args).filter(|args| **args != self.open.call.args).cloned();
        let start =
            CallStart { call_id: call.id.clone(), args: changed, approval: approval.map(str::to_owned) };
        agent.desk.record(EntryKind::CallStart(Rc::new(start)));
        agent.desk.flush().await?;
        agent.desk.trace_call(call);
        let outcome = match self.tool.work {
            Work::Function(function) => {
                Some(self.tool.execute(agent.checker(), function, call, args, &self.scopes).await)
            }
            Work::Child(describe) => {
                match agent.desk.start_child(self.children, Some(&call.id), "", &call.name) {
                    Ok(desk) => agent.run_child(&desk, &self.tool, describe, call, &mut self.scopes).await?,
                    Err(error) => Some(Outcome::error(&error.message)),
                }
            }
            Work::Unfold => Some(agent.unfold(call, &mut self.scopes)),
            Work::Caller => None,
        };
        let Some(outcome) = outcome else { return Ok(None) };
        self.finish(call, outcome).await
    }

    async fn finish(&self, call: &ToolCall, outcome: Outcome) -> Result<Option<Outcome>> {
        self.agent.after_tool(call, outcome, &self.scopes).await.map(Some)
    }

    async fn needs_approval(&self, args: &Value) -> Result<bool> {
        let function = match self.tool.approval {
            Approval::Fixed(is_needed) => return Ok(is_needed),
            Approval::Ask(function) => function,
        };
        let reply = self.agent.desk.host().call(function, &json::encode(args)).await;
        Ok(reply.map_err(|thrown| thrown.into_error(Code::HookFailed, "needsApproval threw"))? != "false")
    }

    async fn wait(&self, args: Args, needs_approval: bool) -> Result<Option<Outcome>> {
        let desk = &self.agent.desk;
        let (call_id, name) = (self.open.call.id.clone(), fresh_call_id(desk.host().random()));
        let wait = Rc::new(Wait { name, call_id, args, needs_approval });
        desk.record(EntryKind::Wait(wait.clone()));
        // The reader may show the id at once, so it must outlast a crash by then.
        desk.flush().await?;
        let open = OpenCall { state: CallState::Pending(wait), ..self.open.clone() };
        let pending = desk.session.context.borrow().as_pending(&open);
        if let Some(pending) = pending.filter(|_| needs_approval) {
            desk.emit(&Event::ApprovalRequest(&pending));
        }
        Ok(None)
    }

    async fn check(&self, call: &ToolCall) -> std::result::Result<Value, Outcome> {
        self.tool
            .check_args(self.agent.checker(), &call.args)
            .await
            .map_err(|problem| Outcome::error(&problem))
    }

    fn with_args(&self, args: &Args) -> ToolCall {
        ToolCall { args: args.clone(), ..self.open.call.clone() }
    }
}

fn denial(reason: &str) -> Outcome {
    Outcome::error(format!("This call was denied. {reason}").trim_end())
}
