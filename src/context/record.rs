//! The tree as JSON, one record for each entry in the order written, and the reading of records.

use std::rc::Rc;

use super::{
    Answer, Body, Branch, CallStart, Child, Context, Decision, Entry, EntryId, Fold, Lane, StepOutput, Terms,
    Turn, Wait,
};
use crate::error::{Code, Result};
use crate::field::{Field, parse};
use crate::json::{self, Document};
use crate::message::{Args, FinishReason, Message, SharedMessage};
use crate::scope::Scopes;
use crate::usage::{Budget, Spend, Usage};

pub const VERSION: u64 = 1;

impl Context {
    pub fn to_json(&self) -> String {
        json::object(|out| {
            out.field("version", VERSION).field("head", self.head_id());
            out.key("records").array(|out| self.log.since(0).iter().for_each(|entry| out.value(&**entry)));
        })
    }

    pub fn from_json(text: &str) -> Result<Self> {
        let document = parse(text, "the context", Code::InvalidInput)?;
        let saved = Field::new(document.root(), "context", Code::InvalidInput);
        if !saved.is_object() {
            return Err(saved.expected("what toJSON gives"));
        }
        check_version(&saved.get("version"))?;
        let records = saved.get("records");
        if !records.is_set() {
            return Err(records.expected("an array"));
        }
        let mut context = Self::default();
        records.each(&mut |record| context.read_record(record))?;
        context.head = context.read_reference(&saved.get("head"))?;
        Ok(context)
    }

    pub(super) fn read_record(&mut self, record: &Field) -> Result<()> {
        let id = EntryId::parse(&record.get("id").text()?).filter(|id| id.position == self.log.len());
        let origin = record.get("origin").optional_text()?;
        let entry = Entry::new(
            id.ok_or_else(|| record.get("id").error("does not match the record's position"))?,
            self.read_reference(&record.get("parent"))?,
            Lane::parse(&record.get("lane").optional_text()?.unwrap_or_default()),
            record.get("date").count(0)?.unwrap_or_default(),
            origin.and_then(|origin| u64::from_str_radix(&origin, 16).ok()),
            read_body(record)?,
        );
        check_place(&entry).map_err(|problem| record.error(problem))?;
        self.log.push(entry);
        Ok(())
    }

    fn read_reference(&self, field: &Field) -> Result<Option<Rc<Entry>>> {
        self.find(&field.text()?).map_err(|_| field.error("names no record before it"))
    }
}

pub fn check_version(version: &Field) -> Result<()> {
    match version.count(1)? {
        Some(VERSION) => Ok(()),
        Some(newer) => Err(version.error(&format!("is {newer}, which only a newer agentfold can read"))),
        None => Err(version.expected("a number")),
    }
}

/// Refuses what would give a request a call without its result, or a result without its call.
fn check_place(entry: &Entry) -> std::result::Result<(), &'static str> {
    let before = Branch::new(entry.parent.clone()).in_lane(entry.lane.clone());
    match entry.shown().map(|message| message.result()) {
        Some(Some(result)) if !before.is_open(&result.call_id) => return Err("is a result for no open call"),
        Some(None) if !before.open_calls().is_empty() => return Err("follows a call that has no result"),
        _ => {}
    }
    // Children are ended and resumed by recursion, which a longer line of them could overflow.
    if matches!(&entry.body, Body::Child(child) if !child.lane.is_child_of(&entry.lane)) {
        return Err("opens a lane that is not just below its own, or is too deep");
    }
    let Body::Fold(fold) = &entry.body else { return Ok(()) };
    let mut covers = fold.covers.iter().peekable();
    let mut is_call_covered = false;
    for earlier in before.visible() {
        let is_covered = covers.next_if(|&&position| position == earlier.id.position).is_some();
        if earlier.message().is_some_and(|message| message.result().is_some())
            && is_covered != is_call_covered
        {
            return Err("parts a call from its result");
        }
        is_call_covered = is_covered;
    }
    if covers.peek().is_some() || fold.covers.is_empty() {
        Err("covers what is not before it")
    } else {
        Ok(())
    }
}

fn read_body(record: &Field) -> Result<Body> {
    let message = |key| Message::read(&record.get(key)).map(SharedMessage::new);
    let count = |field: &Field| field.count(0)?.ok_or_else(|| field.expected("a whole number"));
    let kind = record.get("kind");
    let text = |key| record.get(key).text();
    let scopes = || Scopes::read_list(&record.get("scopes"));
    Ok(match kind.json.escaped() {
        "message" => Body::Message(message("message")?, read_turn(&record.get("turn"))?),
        "shortened" => Body::Shortened { shown: message("message")?, original: message("original")? },
        "fold" => Body::Fold(Rc::new(Fold {
            covers: record.get("covers").list(|position| Ok(count(position)? as usize))?,
            summary: record.get("summary").text()?,
            message: message("message")?,
            started: count(&record.get("started"))?,
        })),
        "child" => {
            let lane = Lane::parse(&record.get("childLane").name()?);
            Body::Child(Rc::new(Child { id: text("childId")?, key: text("key")?, name: text("name")?, lane }))
        }
        "spend" => Body::Spend(Rc::new(read_spend(record)?)),
        "run_start" => Body::RunStart(Rc::new(Terms {
            scopes: Scopes::read_list(&record.get("scopes"))?,
            max_steps: count(&record.get("maxSteps"))?,
            budget: Budget::read(&record.get("budget").get("tokens"), &record.get("budget").get("cost"))?,
            input_start: count(&record.get("inputStart"))? as usize,
            input_id: record.get("inputId").optional_text()?,
            input: record.get("input").is_set().then(|| read_json_text(&record.get("input"))).transpose()?,
        })),
        "call_start" => Body::CallStart(Rc::new(CallStart {
            call_id: text("callId")?,
            args: record.get("args").optional_text()?.map(Args::from),
            approval: record.get("approval").optional_text()?,
        })),
        "wait" => Body::Wait(Rc::new(Wait {
            name: text("name")?,
            call_id: text("callId")?,
            args: text("args")?.into(),
            needs_approval: record.get("for").choice(&["approval", "result"])? == 0,
        })),
        "decision" => {
            let answer = match record.get("answer").choice(&["approved", "denied", "result"])? {
                0 => Answer::Approved,
                1 => Answer::Denied(text("text")?),
                _ => Answer::Result(text("text")?),
            };
            Body::Decision(Rc::new(Decision { id: text("pendingId")?, call_id: text("callId")?, answer }))
        }
        "step_output" => {
            let json = read_json_text(&record.get("output"))?;
            Body::StepOutput(Rc::new(StepOutput { key: text("key")?, json, scopes: scopes()? }))
        }
        "steering" => Body::Steering(message("message")?),
        "run_resume" => Body::RunResume(scopes()?),
        "run_pause" => Body::RunPause,
        "run_end" => Body::RunEnd,
        "head" => Body::Head,
        _ => return Err(kind.error("must be one of the kinds of this version")),
    })
}

fn read_json_text(field: &Field) -> Result<String> {
    let text = field.text()?;
    if Document::parse(&text).is_ok() { Ok(text) } else { Err(field.error("must hold JSON")) }
}

fn read_turn(turn: &Field) -> Result<Option<Rc<Turn>>> {
    if !turn.is_set() {
        return Ok(None);
    }
    Ok(Some(Rc::new(Turn {
        model: turn.get("model").text()?,
        spend: read_spend(turn)?,
        finish: match turn.get("unfinished").flag()? {
            Some(true) => FinishReason::Unfinished,
            _ => FinishReason::from_name(&turn.get("finishReason").text()?),
        },
        started: turn.get("started").count(0)?.unwrap_or_default(),
        call_scopes: turn.get("callScopes").list(Scopes::read_list)?,
    })))
}

fn read_spend(holder: &Field) -> Result<Spend> {
    Ok(Spend {
        usage: Usage::read(&holder.get("usage"))?,
        is_estimate: holder.get("estimated").flag()? == Some(true),
    })
}
