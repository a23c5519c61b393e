//! The calls of one step. Each goes through validation, `beforeTool` and `execute`, and gets one result.

use std::rc::Rc;

use futures::FutureExt;

use super::Agent;
use super::hooks::Verdict;
use crate::context::{Body, OpenCall};
use crate::error::Result;
use crate::event::Event;
use crate::message::{Message, Role, SharedMessage, ToolCall, ToolResult, Value};
use crate::scope::Scopes;
use crate::tool::{self, Outcome, Tool, Work, batches, run_together};

/// A call that may run, or the result that it gets instead.
type Admission = std::result::Result<(ToolCall, Value), Outcome>;

impl Agent {
    pub(super) async fn run_tools(&self, calls: Vec<OpenCall>) -> Result<()> {
        let is_serial =
            |open: &OpenCall| self.settings.serial || self.tool(open).is_some_and(|tool| tool.serial);
        for batch in batches(&calls, is_serial) {
            run_together(batch.iter().map(|open| self.run_call(open).boxed_local()).collect()).await?;
        }
        self.end_step();
        Ok(())
    }

    /// Gives the calls that an abort or a failure cut short the result that is true of them.
    pub(super) fn close_calls(&self) {
        let calls = self.desk.branch().open_calls();
        for open in &calls {
            self.record_result(open, &Outcome::error(open.closing_text()), self.result_scopes(open));
        }
        if !calls.is_empty() {
            self.end_step();
        }
    }

    async fn run_call(&self, open: &OpenCall) -> Result<()> {
        let mut scopes = self.result_scopes(open);
        let outcome = match self.tool(open) {
            Some(tool) => match self.admit(&tool, open).await? {
                Ok((call, args)) => self.execute(&tool, &call, &args, &mut scopes).await?,
                Err(refusal) => refusal,
            },
            None => Outcome::error(&format!(
                "There is no tool named \"{}\". The tools are: {}.",
                open.call.name,
                tool::names(&self.offered.borrow())
            )),
        };
        self.record_result(open, &outcome, scopes);
        Ok(())
    }

    async fn admit(&self, tool: &Tool, open: &OpenCall) -> Result<Admission> {
        let mut call = open.call.clone();
        let mut args = tool.check_args(self.checker(), &call.args).await;
        if args.is_ok() {
            match self.before_tool(&call, &self.result_scopes(open)).await? {
                Verdict::Allow => {}
                Verdict::Change(changed) => {
                    call.args = changed;
                    args = tool.check_args(self.checker(), &call.args).await;
                }
                Verdict::Deny(reason) => args = Err(format!("This call was denied. {reason}")),
            }
        }
        Ok(args.map(|args| (call, args)).map_err(|problem| Outcome::error(problem.trim_end())))
    }

    /// Adds to `scopes` the labels of what the core itself read for the call.
    async fn execute(
        &self,
        tool: &Tool,
        call: &ToolCall,
        args: &Value,
        scopes: &mut Scopes,
    ) -> Result<Outcome> {
        self.desk.record(Body::CallStart { call_id: call.id.clone() });
        let outcome = match tool.work {
            Work::Function(function) => tool.execute(self.checker(), function, call, args, scopes).await,
            Work::Child(describe) => self.run_child(tool, describe, call, scopes).await,
            Work::Unfold => self.unfold(call, scopes),
        };
        self.after_tool(call, outcome, scopes).await
    }

    fn record_result(&self, open: &OpenCall, outcome: &Outcome, scopes: Scopes) {
        let (call, is_error) = (&open.call, outcome.is_error);
        let result = ToolResult { call_id: call.id.clone(), content: outcome.content(), is_error };
        let message = Message { role: Role::Tool(result), scopes };
        // What `unfold` gives is a bounded piece already.
        let is_piece = self.tool(open).is_some_and(|tool| tool.work == Work::Unfold);
        self.desk.record(if is_piece {
            Body::Message(SharedMessage::new(message), None)
        } else {
            self.result_entry(message)
        });
        self.desk.emit(&Event::ToolResult { call, result: &outcome.value.json, is_error });
    }

    fn result_scopes(&self, open: &OpenCall) -> Scopes {
        let mut scopes = open.scopes.clone();
        if let Some(tool) = self.tool(open) {
            scopes.add(&tool.scopes);
        }
        scopes
    }

    fn tool(&self, open: &OpenCall) -> Option<Rc<Tool>> {
        tool::find(&self.offered.borrow(), &open.call.name).cloned()
    }
}
