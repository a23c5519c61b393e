//! What a run starts from: new input, or the caller's answers to the calls that wait.

use std::rc::Rc;

use crate::error::Result;
use crate::field::Field;
use crate::history::{Answer, Decision, History, Lane};
use crate::json::Kind;
use crate::message::Message;

pub enum Start {
    Input(Vec<Message>),
    Resume(Answers),
}

/// The caller's answers, each with the lane of its call.
pub type Answers = Vec<(Lane, Rc<Decision>)>;

impl Start {
    /// Reads `{ input }` or `{ resume }`.
    pub fn read(how: &Field, context: &History) -> Result<Self> {
        match how.json.get("resume") {
            resume if resume.is_set() => read_answers(&how.with(resume), context).map(Self::Resume),
            _ => Message::read_input(&how.get("input")).map(Self::Input),
        }
    }
}

/// Reads `{ decisions, results }`. Every id must be pending, or none is used.
fn read_answers(field: &Field, context: &History) -> Result<Answers> {
    let pending = context.pending();
    let mut answers = Answers::new();
    for (key, is_decision) in [("decisions", true), ("results", false)] {
        field.get(key).each_member(&mut |id, given| {
            let Some((lane, waiting)) = pending.iter().find(|(_, waiting)| waiting.id == id) else {
                return Err(given.error("names no pending call: the id is unknown, or was used"));
            };
            if waiting.needs_approval != is_decision {
                let problem = if is_decision { "waits for a result" } else { "waits for a decision" };
                return Err(given.error(problem));
            }
            let answer =
                if is_decision { read_decision(given)? } else { Answer::Result(given.json.to_json()) };
            let decision = Decision { id: id.to_owned(), call_id: waiting.call.id.clone(), answer };
            answers.push((lane.clone(), Rc::new(decision)));
            Ok(())
        })?;
    }
    Ok(answers)
}

fn read_decision(field: &Field) -> Result<Answer> {
    let is_long = field.json.kind() == Kind::Object;
    if is_long {
        field.object(&["approved", "reason"])?;
    }
    let approved = if is_long { field.get("approved") } else { *field };
    match approved.flag()?.ok_or_else(|| approved.expected("true or false"))? {
        true => Ok(Answer::Approved),
        false => Ok(Answer::Denied(field.get("reason").optional_text()?.unwrap_or_default())),
    }
}
