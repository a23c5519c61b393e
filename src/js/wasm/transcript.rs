//! A transcript as the chat protocols read it.

use crate::history::{Answer, History, Lane, Phase, Progress, Shown, ShownCall, ShownKind};
use crate::json::{self, Encode, Writer, unless_empty};

pub fn write_transcript(history: &History) -> String {
    let Progress { phase, start_position, .. } = history.branch().progress();
    let used = (phase != Phase::Ended).then(|| history.spending(&Lane::default(), start_position).reported);
    json::object(|out| {
        out.field("messages", history.transcript().as_slice())
            .field("isUnfinished", phase == Phase::Running)
            .field("used", used);
    })
}

impl Encode for Shown<'_> {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            match &self.kind {
                ShownKind::Question { content, before, .. } => {
                    out.field("role", "user").field("content", content).field("before", before)
                }
                ShownKind::Step { reply, sources, calls } => out
                    .field("role", "assistant")
                    .field("text", &reply.text)
                    .field("reasoning", &reply.reasoning)
                    .field("sources", unless_empty(sources))
                    .field("calls", calls.as_slice()),
            }
            .field("id", &self.id)
            .field("ending", self.ending)
            .field("usage", self.usage);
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
            if let Some(message) = self.result
                && let Some(result) = message.result()
            {
                out.field("sources", unless_empty(&message.sources)).key("result").object(|out| {
                    out.field("content", &result.content).field("isError", result.is_error);
                });
            }
        });
    }
}
