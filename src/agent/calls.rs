//! The calls of one step. Each goes through validation, `beforeTool` and `execute`, and gets one result.

use std::rc::Rc;

use futures::FutureExt;

use super::Agent;
use super::hooks::Verdict;
use crate::context::{Body, OpenCall};
use crate::error::Result;
use crate::event::Event;
use crate::message::{Message, Role, SharedMessage, ToolCall, ToolResult};
use crate::scope::Scopes;
use crate::tool::{self, Outcome, Tool, Value, batches, run_together};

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
        let calls = self.branch().open_calls();
        calls.iter().for_each(|open| self.record_result(open, &Outcome::error(open.closing_text())));
        if !calls.is_empty() {
            self.end_step();
        }
    }

    async fn run_call(&self, open: &OpenCall) -> Result<()> {
        let outcome = match self.tool(open) {
            Some(tool) => match self.admit(&tool, open).await? {
                Ok((call, args)) => self.execute(&tool, &call, &args, &self.result_scopes(open)).await?,
                Err(refusal) => refusal,
            },
            None => Outcome::error(&format!(
                "There is no tool named \"{}\". The tools are: {}.",
                open.call.name,
                tool::names(&self.offered.borrow())
            )),
        };
        self.record_result(open, &outcome);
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

    async fn execute(&self, tool: &Tool, call: &ToolCall, args: &Value, scopes: &Scopes) -> Result<Outcome> {
        self.record(Body::CallStart { call_id: call.id.clone() });
        let outcome = tool.execute(self.checker(), call, args, scopes).await;
        self.after_tool(call, outcome, scopes).await
    }

    fn record_result(&self, open: &OpenCall, outcome: &Outcome) {
        let (call, is_error) = (&open.call, outcome.is_error);
        let result = ToolResult { call_id: call.id.clone(), content: outcome.content(), is_error };
        let message = Message { role: Role::Tool(result), scopes: self.result_scopes(open) };
        self.record(Body::Message(SharedMessage::new(message), None));
        self.emit(&Event::ToolResult { call, result: &outcome.value.json, is_error });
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
