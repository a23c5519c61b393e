//! A transcript as the chat protocols read it.

use crate::history::{Answer, History, Lane, Phase, Progress, Shown, ShownCall, ShownKind};
use crate::json::{self, Encode, Writer, unless_empty};

/// An outline has of the steps only a last one. Its questions have no content, but for one whose run has not replied yet.
pub fn write_transcript(history: &History, is_outline: bool) -> String {
    let Progress { phase, start_position, .. } = history.branch().progress();
    let mut messages = history.transcript();
    if is_outline {
        let last = messages.pop();
        messages.retain(|shown| matches!(shown.kind, ShownKind::Question { .. }));
        messages.extend(last);
    }
    let used = (phase != Phase::Ended).then(|| history.spending(&Lane::default(), start_position).reported);
    json::object(|out| {
        out.key("messages").array(|out| {
            for (index, shown) in messages.iter().enumerate() {
                let is_being_answered = phase == Phase::Running && index + 1 == messages.len();
                write_shown(shown, is_outline && !is_being_answered, out);
            }
        });
        out.field("isUnfinished", phase == Phase::Running)
            .field("used", used)
            .field("viewName", history.view_name())
            .field("needsView", history.branch().needs_view())
            .field("above", history.page_above().map(|id| id.to_string()));
    })
}

fn write_shown(shown: &Shown, is_brief: bool, out: &mut Writer) {
    out.object(|out| {
        match &shown.kind {
            ShownKind::Question { content, scopes, before, parent, is_from_server, .. } => out
                .field("role", "user")
                .field("content", (!is_brief).then_some(content))
                .field("scopes", (!scopes.is_empty()).then_some(scopes))
                .field("before", before)
                .field("parent", parent)
                .field("isFromServer", is_from_server.then_some(true)),
            ShownKind::Step { reply, sources, info, calls } => out
                .field("role", "assistant")
                .field("text", &reply.text)
                .field("reasoning", &reply.reasoning)
                .field("sources", unless_empty(sources))
                .field("files", unless_empty(&reply.files).filter(|_| !is_brief))
                .field("providerCalls", info.and_then(|info| unless_empty(&info.provider.calls)))
                .field(
                    "providerSourceCount",
                    info.map(|info| info.provider.source_count as u64).filter(|&count| count > 0),
                )
                .field("calls", calls.as_slice()),
        }
        .field("id", &shown.id)
        .field("ending", shown.ending)
        .field("usage", shown.usage);
    });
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
