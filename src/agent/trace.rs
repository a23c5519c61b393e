//! Events for a tracer: where each piece of work begins and ends. A run's reader never gets them.

use super::Desk;
use crate::error::Result;
use crate::event::Event;
use crate::json::Writer;
use crate::message::{Message, Role, ToolCall};
use crate::model::Model;
use crate::scope::Scopes;
use crate::usage::Spend;
use crate::wire::{ChatRequest, Reply};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tracing {
    #[default]
    Off,
    Work,
    /// With the messages of each request too, which take time in proportion to the history.
    Content,
}

impl Desk {
    /// `kind` is "agent", "workflow" or "function".
    pub fn trace_start(&self, kind: &str) {
        self.trace("start", &|out| {
            out.field("kind", kind);
        });
    }

    pub fn trace_call(&self, call: &ToolCall) {
        self.trace("call_start", &|out| {
            out.field("call", call);
        });
    }

    pub fn trace_request(&self, model: &Model, request: &ChatRequest) {
        self.trace("request_start", &|out| {
            model.identify(out);
            out.field("messages", self.traces_content().then_some(request.messages.as_slice()));
        });
    }

    pub fn trace_reply(&self, outcome: &Result<Reply>, spend: Option<Spend>) {
        self.trace("request_end", &|out| {
            out.field("usage", spend.map(|spend| spend.usage));
            match outcome {
                Ok(reply) => {
                    let message = || Message {
                        role: Role::Assistant(reply.message.clone()),
                        scopes: Scopes::default(),
                    };
                    out.field("finishReason", reply.finish.name())
                        .field("message", self.traces_content().then(message))
                }
                Err(error) => out.field("error", error),
            };
        });
    }

    fn traces_content(&self) -> bool {
        self.session.tracing.get() == Tracing::Content
    }

    fn trace(&self, moment: &str, write_fields: &dyn Fn(&mut Writer)) {
        if self.session.tracing.get() != Tracing::Off {
            self.emit(&Event::Trace { moment, write_fields });
        }
    }
}
