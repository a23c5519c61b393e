//! Adds messages in a way that keeps every call with exactly one result, and every call id distinct.

use super::{Body, Context, Lane, OpenCall, fresh_call_id};
use crate::error::{Code, Error, Result};
use crate::host::Environment;
use crate::message::{Content, Message, Role, SharedMessage, ToolCall, ToolResult};

impl Context {
    /// Adds all of the messages or none.
    pub fn add(&mut self, messages: Vec<Message>, environment: &dyn Environment) -> Result<()> {
        self.ensure_idle()?;
        self.append(&Lane::default(), messages, true, environment)
    }

    /// As `add`, for the run that holds the context. New input ends the run before it.
    pub fn append(
        &mut self,
        lane: &Lane,
        messages: Vec<Message>,
        is_new_input: bool,
        environment: &dyn Environment,
    ) -> Result<()> {
        let open_calls = |context: &Self| context.branch().in_lane(lane.clone()).open_calls();
        let mut open = open_calls(self);
        check_results(&open, &messages)?;
        let make_way = |context: &mut Self| {
            if is_new_input && lane.is_main() {
                context.end_run(environment);
            }
            context.close_calls(lane, environment);
        };
        for mut message in messages {
            match &mut message.role {
                Role::Tool(result) => {
                    // A result knows what its call knew, and the call may have been given a fresh id.
                    if let Some(index) = open.iter().position(|it| it.call.answers_to(&result.call_id)) {
                        let open = open.remove(index);
                        result.call_id = open.call.id;
                        message.scopes.add(&open.scopes);
                    }
                }
                Role::Assistant(reply) => {
                    make_way(self);
                    self.make_ids_distinct(&mut reply.calls, environment);
                }
                Role::System(_) | Role::User(_) => make_way(self),
            }
            let has_calls = !message.calls().is_empty();
            self.push(lane, Body::Message(SharedMessage::new(message), None), environment);
            if has_calls {
                open = open_calls(self);
            }
        }
        Ok(())
    }

    /// Gives each open call the result that is true of it.
    pub fn close_calls(&mut self, lane: &Lane, environment: &dyn Environment) {
        for open in self.branch().in_lane(lane.clone()).open_calls() {
            let content = Content::Text(open.closing_text().to_owned());
            let result = ToolResult { call_id: open.call.id, content, is_error: true };
            let message = Message { role: Role::Tool(result), scopes: open.scopes };
            self.push(lane, Body::Message(SharedMessage::new(message), None), environment);
        }
    }

    fn make_ids_distinct(&self, calls: &mut Vec<ToolCall>, environment: &dyn Environment) {
        for mut call in std::mem::take(calls) {
            if call.id.is_empty() || self.has_call(&call.id) || calls.iter().any(|other| other.id == call.id)
            {
                call.given_id = Some(std::mem::replace(&mut call.id, fresh_call_id(environment.random())));
            }
            calls.push(call);
        }
    }
}

fn check_results(already_open: &[OpenCall], messages: &[Message]) -> Result<()> {
    let mut open: Vec<_> = already_open.iter().map(|open| &open.call).collect();
    for message in messages {
        let Some(ToolResult { call_id, .. }) = message.result() else {
            open = message.calls().iter().collect();
            continue;
        };
        let Some(index) = open.iter().position(|call| call.answers_to(call_id)) else {
            return Err(Error::new(
                Code::InvalidInput,
                format!(
                    "toolCallId \"{call_id}\" matches no call that waits for a result: a tool message \
                     must follow the assistant message with its call, and each call takes one"
                ),
            ));
        };
        open.remove(index);
    }
    Ok(())
}
