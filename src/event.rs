//! What a run tells its reader, and what it ends with.

use crate::error::Error;
use crate::json::{Encode, Json, Raw, Writer};
use crate::message::{FinishReason, Message, ToolCall, Value};
use crate::usage::Usage;

/// In the order in which a step gives them.
pub enum Event<'a> {
    StepStart {
        step: u64,
        model: &'a str,
    },
    /// With the edits that bring a partial value up to date, if the reader wants one.
    Delta(Delta<'a>, Option<&'a str>),
    Retry {
        error: &'a Error,
        attempt: u64,
        model: &'a str,
        delay: u64,
    },
    Message(&'a Message),
    ToolCall(&'a ToolCall),
    ApprovalRequest(&'a Pending),
    ToolResult {
        call: &'a ToolCall,
        result: &'a str,
        is_error: bool,
        is_parts: bool,
    },
    StepEnd {
        step: u64,
        model: &'a str,
        usage: Usage,
        finish: FinishReason,
    },
    Fold {
        id: &'a str,
        summary: &'a str,
    },
    /// An event of a sub-agent or a workflow step.
    Child {
        id: &'a str,
        name: &'a str,
        event: &'a Event<'a>,
    },
    Done(&'a dyn Encode),
    Error(&'a Error),
    /// Only a tracer gets this one.
    Trace {
        moment: &'a str,
        write_fields: &'a dyn Fn(&mut Writer),
    },
    /// A batch of embeddings. Only `embed` reads this one.
    Vectors {
        offset: u64,
        vectors: &'a [Json<'a>],
    },
}

#[derive(Clone, Copy)]
pub enum Delta<'a> {
    Text(&'a str),
    Reasoning(&'a str),
    Args { id: &'a str, name: &'a str, text: &'a str },
}

impl Encode for Event<'_> {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            self.write_fields(out);
        });
    }
}

impl Event<'_> {
    fn write_fields<'w>(&self, out: &'w mut Writer) -> &'w mut Writer {
        match *self {
            Self::StepStart { step, model } => {
                out.field("type", "step_start").field("step", step).field("model", model)
            }
            Self::Delta(delta, edits) => delta.write_fields(out).field("partial", edits.map(Raw)),
            Self::Retry { error, attempt, model, delay } => out
                .field("type", "retry")
                .field("error", error)
                .field("attempt", attempt)
                .field("model", model)
                .field("delayMs", delay),
            Self::Message(message) => out
                .field("type", "message")
                .field("content", message.assistant().map(|reply| &reply.text))
                .field("message", message),
            Self::ToolCall(call) => out
                .field("type", "tool_call")
                .field("id", &call.id)
                .field("name", &call.name)
                .field("args", &call.args),
            Self::ToolResult { call, result, is_error, is_parts } => out
                .field("type", "tool_result")
                .field("id", &call.id)
                .field("name", &call.name)
                .field("result", Raw(result))
                .field("isError", is_error)
                .field("isParts", is_parts.then_some(true)),
            Self::StepEnd { step, model, usage, finish } => out
                .field("type", "step_end")
                .field("step", step)
                .field("model", model)
                .field("usage", usage)
                .field("finishReason", finish.name()),
            Self::ApprovalRequest(pending) => pending.write_fields(out.field("type", "approval_request")),
            Self::Fold { id, summary } => out.field("type", "fold").field("id", id).field("summary", summary),
            Self::Child { id, name, event } => {
                out.field("type", "child").field("id", id).field("name", name).field("event", event)
            }
            Self::Done(result) => out.field("type", "done").field("result", result),
            Self::Error(error) => {
                out.field("type", "error").field("content", &error.message).field("error", error)
            }
            Self::Trace { moment, write_fields } => {
                write_fields(out.field("type", "trace"));
                out.field("moment", moment)
            }
            Self::Vectors { offset, vectors } => {
                out.field("type", "vectors").field("offset", offset).field("vectors", vectors)
            }
        }
    }
}

impl Delta<'_> {
    fn write_fields(self, out: &mut Writer) -> &mut Writer {
        match self {
            Self::Text(text) => out.field("type", "text_delta").field("content", text),
            Self::Reasoning(text) => out.field("type", "reasoning_delta").field("content", text),
            Self::Args { id, name, text } => out
                .field("type", "tool_args_delta")
                .field("id", id)
                .field("name", name)
                .field("content", text),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Completed,
    Paused,
    MaxSteps,
    BudgetExceeded,
    Aborted,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Paused => "paused",
            Self::MaxSteps => "max_steps",
            Self::BudgetExceeded => "budget_exceeded",
            Self::Aborted => "aborted",
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct RunResult {
    pub status: Status,
    pub text: String,
    pub output: Option<Value>,
    pub steps: u64,
    pub usage: Usage,
    pub finish: Option<FinishReason>,
    pub pending: Vec<Pending>,
}

impl Encode for RunResult {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("status", self.status.name())
                .field("text", &self.text)
                .field("output", &self.output)
                .field("steps", self.steps)
                .field("usage", self.usage)
                .field("pending", self.pending.as_slice())
                .field("finishReason", self.finish.map(FinishReason::name));
        });
    }
}

/// A call that waits for a decision or a result.
#[derive(Debug, Clone)]
pub struct Pending {
    pub id: String,
    /// With the arguments that will run.
    pub call: ToolCall,
    pub needs_approval: bool,
}

impl Pending {
    fn write_fields<'w>(&self, out: &'w mut Writer) -> &'w mut Writer {
        out.field("id", &self.id)
            .field("callId", &self.call.id)
            .field("name", &self.call.name)
            .field("args", &self.call.args)
    }
}

impl Encode for Pending {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            self.write_fields(out).key("kind").value(if self.needs_approval { "approval" } else { "result" })
        });
    }
}
