//! Adds messages in a way that keeps every call with exactly one result, and every call id distinct.

use super::{EntryKind, History, Lane, OpenCall, fresh_call_id};
use crate::error::{Code, Error, Result};
use crate::host::Environment;
use crate::message::{Message, Role, SharedMessage, ToolCall};

impl History {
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
        self.atomically(|context| {
            let mut open = context.lane(lane).open_calls();
            for mut message in messages {
                if let Role::Tool(result) = &mut message.role {
                    // A result knows what its call knew, and the call may have been given a fresh id.
                    let answered = take_call(&mut open, &result.call_id)?;
                    result.call_id = answered.call.id;
                    message.scopes.add(&answered.scopes);
                } else {
                    context.close_before_message(lane, is_new_input, environment)?;
                    open.clear();
                }
                if let Role::Assistant(reply) = &mut message.role {
                    context.make_ids_distinct(&mut reply.calls, environment);
                }
                let has_calls = !message.calls().is_empty();
                context.push(lane, EntryKind::Message(SharedMessage::new(message), None), environment)?;
                if has_calls {
                    open = context.lane(lane).open_calls();
                }
            }
            Ok(())
        })
    }

    /// Closes what must not be open before a message that is no result.
    pub(super) fn close_before_message(
        &mut self,
        lane: &Lane,
        ends_run: bool,
        environment: &dyn Environment,
    ) -> Result<()> {
        if ends_run && lane.is_main() {
            self.end_run(environment)?;
        }
        self.close_calls(lane, environment)
    }

    /// Gives each open call the result that is true of it.
    pub fn close_calls(&mut self, lane: &Lane, environment: &dyn Environment) -> Result<()> {
        for open in self.lane(lane).open_calls() {
            self.push(lane, EntryKind::Message(open.closing_result(), None), environment)?;
        }
        Ok(())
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

fn take_call(open: &mut Vec<OpenCall>, call_id: &str) -> Result<OpenCall> {
    let index = open.iter().position(|it| it.call.answers_to(call_id)).ok_or_else(|| {
        let message = format!(
            "toolCallId \"{call_id}\" matches no call that waits for a result: a tool message must follow the \
             assistant message with its call, and each call takes one"
        );
        Error::new(Code::InvalidInput, message)
    })?;
    Ok(open.remove(index))
}
