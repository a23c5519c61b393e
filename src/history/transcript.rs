//! The conversation as its user saw it: whole, where the model may see folds and shortened results.

use std::rc::Rc;

use super::{Answer, Decision, Entry, EntryKind, History, ReplyInfo, RunStart};
use crate::event::Ending;
use crate::json::NameIndex;
use crate::message::{Assistant, Content, Message, Role, Source, ToolCall};
use crate::scope::Scopes;
use crate::usage::Usage;

pub struct Shown<'a> {
    /// A client's own id for a question, or else its entry's.
    pub id: String,
    pub kind: ShownKind<'a>,
    /// That of the run which ended after it.
    pub ending: Option<Ending>,
    /// Of all that its run had used by then, in any lane, where that run ended or paused after it.
    pub usage: Option<Usage>,
}

pub enum ShownKind<'a> {
    Question {
        content: &'a Content,
        scopes: &'a Scopes,
        /// The id to restore to, to ask it again.
        before: String,
        position: usize,
        /// The id of the entry just before it.
        parent: String,
        is_from_server: bool,
    },
    Step {
        reply: &'a Assistant,
        sources: &'a [Source],
        /// If a model wrote it in a run.
        info: Option<&'a ReplyInfo>,
        calls: Vec<ShownCall<'a>>,
    },
}

pub struct ShownCall<'a> {
    pub call: &'a ToolCall,
    /// Only an approval or a denial.
    pub decision: Option<&'a Decision>,
    /// The tool's message.
    pub result: Option<&'a Message>,
}

#[derive(Default)]
struct Transcript<'a> {
    shown: Vec<Shown<'a>>,
    /// The index in `shown` of the step that made each call.
    steps: NameIndex,
    /// Of the latest run so far.
    usage: Usage,
    /// Where that run's input begins.
    input_start: Option<usize>,
}

impl History {
    /// The conversation's own lane on the current branch, oldest first.
    pub fn transcript(&self) -> Vec<Shown<'_>> {
        let entries: Vec<_> = self.lineage().collect();
        let mut transcript = Transcript::default();
        for entry in entries.into_iter().rev() {
            if let Some(spend) = entry.spend() {
                transcript.usage.add(&spend.reported());
            }
            if entry.lane.is_main() && Some(entry.id) != self.page_above {
                transcript.add(entry, self);
            }
        }
        transcript.shown
    }
}

impl<'a> Transcript<'a> {
    fn add(&mut self, entry: &'a Entry, history: &History) {
        match &entry.kind {
            EntryKind::Decision(decision) if !matches!(decision.answer, Answer::Result(_)) => {
                self.call(&decision.call_id).into_iter().for_each(|call| call.decision = Some(decision));
            }
            EntryKind::RunStart(start) => self.add_start(entry, start, history),
            EntryKind::RunPause => self.end_run(None),
            EntryKind::RunEnd(ending) => self.end_run(*ending),
            _ => entry.original().into_iter().for_each(|message| self.add_message(entry, message)),
        }
    }

    fn add_start(&mut self, entry: &'a Entry, start: &'a RunStart, history: &History) {
        self.usage = Usage::default();
        // A run that continues an earlier one makes that one's ending a thing of the past.
        if self.input_start.replace(start.input_start) == Some(start.input_start) {
            self.shown.last_mut().into_iter().for_each(|last| last.ending = None);
        }
        if let Some(block) = &start.block {
            let question = block.input.iter().rfind(|message| matches!(message.role, Role::User(_)));
            question.into_iter().for_each(|message| self.add_message(entry, message));
            let answer = ShownKind::Step {
                reply: &block.answer,
                sources: &start.sources,
                info: None,
                calls: Vec::new(),
            };
            self.push(format!("{}-answer", entry.id), answer);
        }
        self.name_question(start, history.log.get(start.input_start));
    }

    fn add_message(&mut self, entry: &'a Entry, message: &'a Message) {
        let kind = match &message.role {
            Role::User(content) => ShownKind::Question {
                content,
                scopes: &message.scopes,
                before: parent_id(entry),
                position: entry.id.position,
                parent: parent_id(entry),
                is_from_server: false,
            },
            Role::Assistant(reply) => {
                for call in &reply.calls {
                    self.steps.insert(&call.id, self.shown.len());
                }
                let info = if let EntryKind::Message(_, info) = &entry.kind { info.as_deref() } else { None };
                let calls = reply.calls.iter().map(|call| ShownCall { call, decision: None, result: None });
                ShownKind::Step { reply, sources: &message.sources, info, calls: calls.collect() }
            }
            Role::Tool(result) => {
                return self.call(&result.call_id).into_iter().for_each(|it| it.result = Some(message));
            }
            Role::System(_) => return,
        };
        self.push(entry.id.to_string(), kind);
    }

    fn push(&mut self, id: String, kind: ShownKind<'a>) {
        self.shown.push(Shown { id, kind, ending: None, usage: None });
    }

    fn end_run(&mut self, ending: Option<Ending>) {
        if let Some(last) = self.shown.last_mut() {
            (last.ending, last.usage) = (ending, Some(self.usage));
        }
    }

    fn call(&mut self, id: &str) -> Option<&mut ShownCall<'a>> {
        let ShownKind::Step { calls, .. } = &mut self.shown.get_mut(self.steps.get(id)?)?.kind else {
            return None;
        };
        calls.iter_mut().find(|shown| shown.call.id == id)
    }

    /// A hook may have made the input into several messages. The last user's message among them takes the client's id.
    fn name_question(&mut self, start: &RunStart, first_input: Option<Rc<Entry>>) {
        let mut input_id = start.input_id.clone();
        for Shown { id, kind, .. } in self.shown.iter_mut().rev() {
            let ShownKind::Question { before, position, is_from_server, .. } = kind else { continue };
            if *position < start.input_start {
                break;
            }
            *is_from_server |= start.is_from_server;
            if let Some(input_id) = input_id.take() {
                *id = input_id;
                first_input.iter().for_each(|first| *before = parent_id(first));
            }
        }
    }
}

fn parent_id(entry: &Entry) -> String {
    Entry::id_or_root(entry.parent.as_deref())
}
