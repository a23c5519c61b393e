//! A transcript as the chat protocols read it.

use crate::history::{Answer, History, Phase, Shown, ShownCall};
use crate::json::{self, Encode, Writer};

pub fn write_transcript(history: &History) -> String {
    json::object(|out| {
        out.field("messages", history.transcript().as_slice())
            .field("isUnfinished", history.branch().progress().phase == Phase::Running);
    })
}

impl Encode for Shown<'_> {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            match self {
                Self::Question { id, content, before, .. } => out
                    .field("role", "user")
                    .field("id", id)
                    .field("content", content)
                    .field("before", before),
                Self::Step { id, reply, calls } => out
                    .field("role", "assistant")
                    .field("id", id)
                    .field("text", &reply.text)
                    .field("reasoning", &reply.reasoning)
                    .field("calls", calls.as_slice()),
            };
        });
    }
}

/// Arguments and results stay text, since JavaScript limits how much of a client's JSON it parses.
impl Encode for ShownCall<'_> {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("id", &self.call.id).field("name", &self.call.name).field("args", &*self.call.args);
            if let Some(decision) = self.decision {
                let reason = if let Answer::Denied(reason) = &decision.answer { Some(reason) } else { None };
                out.key("decision").object(|out| {
                    out.field("id", &decision.id).field("approved", reason.is_none()).field("reason", reason);
                });
            }
            if let Some(result) = self.result {
                out.key("result").object(|out| {
                    out.field("content", &result.content).field("isError", result.is_error);
                });
            }
        });
    }
}
