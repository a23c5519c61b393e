//! What a run starts from: new input, or the caller's answers to the calls that wait.

use std::rc::Rc;

use crate::error::{Code, Error, Result};
use crate::history::{Answer, Decision, History, Lane};
use crate::json::{NameIndex, Path};
use crate::message::{JsonText, Message, ToolOutput};

/// A run's input: a text, or a list of messages.
pub struct Input(pub(crate) Vec<Message>);

impl From<&str> for Input {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Input {
    fn from(text: String) -> Self {
        Self(vec![Message::user(text)])
    }
}

impl From<Vec<Message>> for Input {
    fn from(messages: Vec<Message>) -> Self {
        Self(messages)
    }
}

pub enum Start {
    Messages(Vec<Message>),
    /// A workflow's input, or a child's. An agent takes it as a user's text.
    Value(JsonText),
    Resume(Decisions),
}

/// Answers that were matched with their calls, each with its call's lane.
pub type Decisions = Vec<(Lane, Rc<Decision>)>;

/// Your answers to the calls that wait, each by the id of its [`Pending`](crate::Pending).
#[derive(Default)]
pub struct Answers(Vec<(String, Answer)>);

impl Answers {
    /// No answers, which is enough to continue a run that was aborted or interrupted.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the call run, with the arguments that were shown.
    pub fn approve(self, pending_id: &str) -> Self {
        self.with(pending_id, Answer::Approved)
    }

    /// Refuses the call, whether it waits for a decision or for a result. The model is told `reason`.
    pub fn deny(self, pending_id: &str, reason: &str) -> Self {
        self.with(pending_id, Answer::Denied(reason.to_owned()))
    }

    /// Supplies the result of a call that waits for one.
    pub fn result(self, pending_id: &str, output: &ToolOutput) -> Self {
        self.with(pending_id, Answer::Result(output.to_stored()))
    }

    fn with(mut self, pending_id: &str, answer: Answer) -> Self {
        self.0.push((pending_id.to_owned(), answer));
        self
    }

    /// Every id must be pending, or none is used.
    pub(crate) fn into_start(self, history: &History) -> Result<Start> {
        let pending = history.pending();
        let mut unanswered = NameIndex::default();
        for (index, (_, waiting)) in pending.iter().enumerate() {
            unanswered.insert(&waiting.id, index);
        }
        let mut decisions = Decisions::new();
        for (id, answer) in self.0 {
            let is_decision = !matches!(answer, Answer::Result(_));
            let problem = match unanswered.remove(&id).and_then(|index| pending.get(index)) {
                None => "names no pending call: the id is unknown, or was used",
                Some((_, waiting)) if waiting.needs_approval && !is_decision => "waits for a decision",
                Some((_, waiting)) if !waiting.needs_approval && matches!(answer, Answer::Approved) => {
                    "waits for a result"
                }
                Some((lane, waiting)) => {
                    decisions.push((
                        lane.clone(),
                        Rc::new(Decision { id, call_id: waiting.call.id.clone(), answer }),
                    ));
                    continue;
                }
            };
            let option = Path::Root(if is_decision { "decisions" } else { "results" });
            return Err(Error::new(Code::InvalidInput, format!("{} {problem}", Path::Key(&option, &id))));
        }
        Ok(Start::Resume(decisions))
    }
}
