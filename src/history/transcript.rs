//! The conversation as its user saw it: whole, where the model may see folds and shortened results.

use std::rc::Rc;

use super::{Answer, Decision, Entry, EntryKind, History, ROOT_ID, RunStart};
use crate::json::NameIndex;
use crate::message::{Assistant, Content, Role, ToolCall, ToolResult};

pub enum Shown<'a> {
    Question {
        /// The client's own id for it, or else its entry's.
        id: String,
        content: &'a Content,
        /// The id to restore to, to ask it again.
        before: String,
        position: usize,
    },
    Step {
        id: String,
        reply: &'a Assistant,
        calls: Vec<ShownCall<'a>>,
    },
}

pub struct ShownCall<'a> {
    pub call: &'a ToolCall,
    /// Only an approval or a denial.
    pub decision: Option<&'a Decision>,
    pub result: Option<&'a ToolResult>,
}

#[derive(Default)]
struct Transcript<'a> {
    shown: Vec<Shown<'a>>,
    /// The index in `shown` of the step that made each call.
    steps: NameIndex,
}

impl History {
    /// The conversation's own lane on the current branch, oldest first.
    pub fn transcript(&self) -> Vec<Shown<'_>> {
        let entries: Vec<_> = self.lineage().filter(|entry| entry.lane.is_main()).collect();
        let mut transcript = Transcript::default();
        for entry in entries.into_iter().rev() {
            match &entry.kind {
                EntryKind::Decision(decision) if !matches!(decision.answer, Answer::Result(_)) => {
                    transcript
                        .call(&decision.call_id)
                        .into_iter()
                        .for_each(|call| call.decision = Some(decision));
                }
                EntryKind::RunStart(start) => {
                    transcript.name_question(start, self.log.get(start.input_start))
                }
                _ => transcript.add_message(entry),
            }
        }
        transcript.shown
    }
}

impl<'a> Transcript<'a> {
    fn add_message(&mut self, entry: &'a Entry) {
        let (id, position) = (|| entry.id.to_string(), entry.id.position);
        match entry.original().map(|message| &message.role) {
            Some(Role::User(content)) => {
                self.shown.push(Shown::Question { id: id(), content, before: parent_id(entry), position });
            }
            Some(Role::Assistant(reply)) => {
                for call in &reply.calls {
                    self.steps.insert(call.id.clone(), self.shown.len());
                }
                let calls = reply.calls.iter().map(|call| ShownCall { call, decision: None, result: None });
                self.shown.push(Shown::Step { id: id(), reply, calls: calls.collect() });
            }
            Some(Role::Tool(result)) => {
                self.call(&result.call_id).into_iter().for_each(|it| it.result = Some(result))
            }
            Some(Role::System(_)) | None => {}
        }
    }

    fn call(&mut self, id: &str) -> Option<&mut ShownCall<'a>> {
        let Shown::Step { calls, .. } = self.shown.get_mut(*self.steps.get(id)?)? else { return None };
        calls.iter_mut().find(|shown| shown.call.id == id)
    }

    /// A hook may have made the input into several messages. The last user's message among them takes the client's id.
    fn name_question(&mut self, start: &RunStart, first_input: Option<Rc<Entry>>) {
        let (Some(input_id), Some(first_input)) = (&start.input_id, first_input) else { return };
        let last = self.shown.iter_mut().rfind(|shown| matches!(shown, Shown::Question { .. }));
        if let Some(Shown::Question { id, before, position, .. }) = last
            && *position >= start.input_start
        {
            (*id, *before) = (input_id.clone(), parent_id(&first_input));
        }
    }
}

fn parent_id(entry: &Entry) -> String {
    entry.parent.as_ref().map_or(ROOT_ID.to_owned(), |parent| parent.id.to_string())
}
