//! Writes entries as records.

use super::{Answer, Block, Entry, EntryKind, ReplyInfo, View};
use crate::json::{Encode, Writer, unless_empty};
use crate::message::{FinishReason, Form};
use crate::usage::Spend;

impl Encode for Entry {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| self.write_fields(out));
    }
}

impl Entry {
    pub(super) fn write_fields(&self, out: &mut Writer) {
        let parent = Self::id_or_root(self.parent.as_deref());
        out.field("id", self.id.to_string())
            .field("parent", parent)
            .field("date", self.date)
            .field("lane", (!self.lane.is_main()).then_some(self.lane.as_str()))
            .field("origin", self.is_copy.then(|| format!("{:x}", self.identity)))
            .field("sources", self.message().and_then(|message| unless_empty(&message.sources)))
            .field("files", self.message().and_then(|message| unless_empty(message.made_files())));
        match &self.kind {
            EntryKind::Message(message, info) => {
                message.write(Form::Stored, out.field("kind", "message").key("message"));
                out.field("turn", info.as_deref())
            }
            EntryKind::RunStart(start) => out
                .field("kind", "run_start")
                .field("scopes", &start.scopes)
                .field("maxSteps", start.max_steps)
                .field("budget", start.budget)
                .field("inputStart", start.input_start as u64)
                .field("inputId", &start.input_id)
                .field("fromServer", start.is_from_server.then_some(true))
                .field("script", start.is_script.then_some(true))
                .field("input", &start.input)
                .field("sources", unless_empty(&start.sources))
                .field("block", start.block.as_deref())
                .field("view", start.view.as_deref()),
            EntryKind::CallStart(start) => out
                .field("kind", "call_start")
                .field("callId", &start.call_id)
                .field("args", start.args.as_deref())
                .field("approval", &start.approval),
            EntryKind::Wait(wait) => out
                .field("kind", "wait")
                .field("name", &wait.name)
                .field("callId", &wait.call_id)
                .field("args", &*wait.args)
                .field("for", if wait.needs_approval { "approval" } else { "result" })
                .field("scopes", &wait.scopes),
            EntryKind::Decision(decision) => {
                let (answer, text) = match &decision.answer {
                    Answer::Approved => ("approved", None),
                    Answer::Denied(reason) => ("denied", Some(reason)),
                    Answer::Result(result) => ("result", Some(result)),
                };
                out.field("kind", "decision")
                    .field("pendingId", &decision.id)
                    .field("callId", &decision.call_id)
                    .field("answer", answer)
                    .field("text", text)
            }
            EntryKind::StepOutput(output) => out
                .field("kind", "step_output")
                .field("key", &output.key)
                .field("output", &output.json)
                .field("scopes", &output.scopes),
            EntryKind::Steering(message) => {
                message.write(Form::Stored, out.field("kind", "steering").key("message"));
                out
            }
            EntryKind::RunResume(scopes) => out.field("kind", "run_resume").field("scopes", scopes),
            EntryKind::RunPause => out.field("kind", "run_pause"),
            EntryKind::Head => out.field("kind", "head"),
            EntryKind::Shortened { shown, original } => {
                shown.write(Form::Stored, out.field("kind", "shortened").key("message"));
                original.write(Form::Stored, out.key("original"));
                out
            }
            EntryKind::Fold(fold) => {
                fold.message.write(Form::Stored, out.field("kind", "fold").key("message"));
                write_positions(&fold.covers, out.key("covers"));
                out.field("summary", &fold.summary).field("started", fold.started)
            }
            EntryKind::Child(child) => out
                .field("kind", "child")
                .field("childId", &child.id)
                .field("key", &child.key)
                .field("name", &child.name)
                .field("childLane", child.lane.as_str()),
            EntryKind::Spend(spend) => write_spend(spend, out.field("kind", "spend")),
            // It is a kind of `spend`, so that the first release can read it.
            EntryKind::Background(reply) => {
                out.field("kind", "spend").key("background").object(|out| {
                    out.field("id", &reply.id).field("key", &reply.key).field("scopes", &reply.scopes);
                });
                out
            }
            EntryKind::RunEnd(ending) => out.field("kind", "run_end").field("ending", ending),
        };
    }
}

impl Encode for ReplyInfo {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            write_spend(&self.spend, out.field("model", &self.model))
                .field("unfinished", (self.finish == FinishReason::Unfinished).then_some(true))
                .field("partial", self.is_partial.then_some(true))
                .field("finishReason", self.finish.name())
                .field("started", self.started)
                .field("providerCalls", unless_empty(&self.provider.calls))
                .field("providerSources", Some(self.provider.source_count as u64).filter(|&count| count > 0))
                .field("response", &self.provider.response);
            if self.call_scopes.iter().any(|scopes| !scopes.is_empty()) {
                out.key("callScopes")
                    .array(|out| self.call_scopes.iter().for_each(|it| out.value(it.labels())));
            }
        });
    }
}

impl Encode for Block {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.key("input").array(|out| self.input.iter().for_each(|it| it.write(Form::Stored, out)));
            out.field("text", &self.answer.text);
        });
    }
}

impl Encode for View {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            write_positions(&self.positions, out.key("positions"));
            out.key("imported").array(|out| {
                for result in &self.imported_results {
                    out.object(|out| {
                        out.field("tool", &result.tool).field("scopes", &result.scopes);
                    });
                }
            });
        });
    }
}

fn write_positions(positions: &[usize], out: &mut Writer) {
    out.array(|out| positions.iter().for_each(|&position| out.value(position as u64)));
}

fn write_spend<'a>(spend: &Spend, out: &'a mut Writer) -> &'a mut Writer {
    out.field("usage", spend.usage).field("estimated", spend.is_estimate.then_some(true))
}
