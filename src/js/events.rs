//! Events, results and errors as JavaScript reads them.

use std::error::Error as _;

use super::bridge::ThrownValue;
use crate::error::Error;
use crate::event::{Delta, Event, Pending, RunKind, RunResult, Trace};
use crate::json::{Encode, Raw, Writer};
use crate::message::{FinishReason, JsonText};

/// A value's index in the run's table. JavaScript keeps a value there when its JSON may not do it justice.
pub struct Held(pub u64);

impl Encode for Event {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            write_event(self, out);
        });
    }
}

fn write_event<'w>(event: &Event, out: &'w mut Writer) -> &'w mut Writer {
    match event {
        Event::StepStart { step, model, scopes, provider_tool_scopes } => out
            .field("type", "step_start")
            .field("step", step)
            .field("model", model)
            .field("scopes", scopes)
            .field("providerToolScopes", provider_tool_scopes),
        Event::Warning { warning, model } => out
            .field("type", "warning")
            .field("code", warning.code.name())
            .field("message", &warning.message)
            .field("model", model),
        Event::Source { source, call_id } => {
            out.field("type", "source").field("source", source).field("callId", call_id)
        }
        Event::TextDelta(delta) => write_delta(delta, out.field("type", "text_delta")),
        Event::ReasoningDelta(delta) => write_delta(delta, out.field("type", "reasoning_delta")),
        Event::ToolArgsDelta { id, name, delta } => {
            write_delta(delta, out.field("type", "tool_args_delta").field("id", id).field("name", name))
        }
        Event::ProviderTool(call) => call.write_fields(out.field("type", "provider_tool")),
        Event::File(file) => out.field("type", "file").field("file", file),
        Event::Retry { error, attempt, model, delay_ms } => out
            .field("type", "retry")
            .field("error", error)
            .field("attempt", attempt)
            .field("model", model)
            .field("delayMs", delay_ms),
        Event::Message(message) => out
            .field("type", "message")
            .field("content", message.assistant().map(|reply| &reply.text))
            .field("message", message),
        Event::ToolCall(call) => out
            .field("type", "tool_call")
            .field("id", &call.id)
            .field("name", &call.name)
            .field("args", &call.args),
        Event::ApprovalRequest(pending) => write_pending(pending, out.field("type", "approval_request")),
        Event::ToolProgress { id, name, data } => out
            .field("type", "tool_progress")
            .field("id", id)
            .field("name", name)
            .field("data", Raw(data.as_str())),
        Event::ToolResult { call, output } => out
            .field("type", "tool_result")
            .field("id", &call.id)
            .field("name", &call.name)
            .field("result", Raw(output.value().as_str()))
            .field("isError", output.is_error())
            .field("isParts", output.is_parts().then_some(true)),
        Event::StepEnd { step, model, usage, finish, response } => out
            .field("type", "step_end")
            .field("step", step)
            .field("model", model)
            .field("usage", usage)
            .field("finishReason", finish.name())
            .field("response", response),
        Event::Fold { id, summary } => out.field("type", "fold").field("id", id).field("summary", summary),
        Event::Child { id, name, event } => {
            out.field("type", "child").field("id", id).field("name", name).field("event", &**event)
        }
        Event::Done(result) => out.field("type", "done").field("result", &**result),
        Event::Error(error) => {
            out.field("type", "error").field("content", error.message()).field("error", error)
        }
        Event::Trace(trace) => write_trace(trace, out.field("type", "trace")),
    }
}

fn write_delta<'w>(delta: &Delta, out: &'w mut Writer) -> &'w mut Writer {
    out.field("content", &delta.text).field("partial", delta.edits.as_deref().map(Raw))
}

fn write_trace<'w>(trace: &Trace, out: &'w mut Writer) -> &'w mut Writer {
    match trace {
        Trace::Start(kind) => out.field("moment", "start").field(
            "kind",
            match kind {
                RunKind::Agent => "agent",
                RunKind::Workflow => "workflow",
                RunKind::Function => "function",
                RunKind::Script => "script",
            },
        ),
        Trace::CallStart(call) => out.field("moment", "call_start").field("call", call),
        Trace::RequestStart { model, messages } => out
            .field("moment", "request_start")
            .field("id", &model.id)
            .field("protocol", model.protocol)
            .field("model", &model.model)
            .field("baseURL", &model.base_url)
            .field("messages", messages.as_deref()),
        Trace::Usage(usage) => out.field("moment", "usage").field("usage", usage),
        Trace::RequestEnd { finish, response, message } => out
            .field("moment", "request_end")
            .field("finishReason", finish.as_ref().ok().map(|finish| finish.name()))
            .field("error", finish.as_ref().err())
            .field("response", response)
            .field("message", message),
    }
}

fn write_pending<'w>(pending: &Pending, out: &'w mut Writer) -> &'w mut Writer {
    let Pending { id, call, scopes, .. } = pending;
    out.field("id", id)
        .field("callId", &call.id)
        .field("name", &call.name)
        .field("args", &call.args)
        .field("scopes", scopes)
}

impl Encode for Pending {
    fn encode(&self, out: &mut Writer) {
        let kind = if self.needs_approval { "approval" } else { "result" };
        out.object(|out| write_pending(self, out).key("kind").value(kind));
    }
}

impl Encode for RunResult {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("status", self.status.name())
                .field("text", &self.text)
                .field("output", &self.output)
                .field("blocked", self.is_blocked.then_some(true))
                .field("steps", self.steps)
                .field("usage", self.usage)
                .field("pending", self.pending.as_slice())
                .field("finishReason", self.finish.map(FinishReason::name));
        });
    }
}

/// An envelope: `{ value }`, or `{ held }` where JavaScript has the original.
impl Encode for JsonText {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| match self.original() {
            Some(Held(index)) => out.key("held").value(index),
            None => out.key("value").raw(self.as_str()),
        });
    }
}

impl Encode for Error {
    fn encode(&self, out: &mut Writer) {
        let cause = self.source().and_then(|cause| cause.downcast_ref::<ThrownValue>());
        out.object(|out| {
            out.field("code", self.code().to_string())
                .field("message", self.message())
                .field("retryable", self.is_retryable())
                .field("status", self.status())
                .field("retryAfterMs", self.retry_after_ms())
                .field("model", self.model())
                .field("requestId", self.request_id())
                .field("usage", self.usage())
                .field("cause", cause.map(|cause| cause.index));
        });
    }
}
