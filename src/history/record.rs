//! The tree as JSON, one record for each entry in the order written, and the reading of records.

use std::rc::Rc;

use super::{
    Answer, CallStart, Child, Decision, Entry, EntryId, EntryKind, Fold, History, Lane, ReplyInfo, RunStart,
    StepOutput, Wait, rules,
};
use crate::error::{Code, Result};
use crate::field::{Field, parse_wrapped};
use crate::json;
use crate::message::{Args, FinishReason, Message, SharedMessage};
use crate::scope::Scopes;
use crate::usage::{Budget, Spend, Usage};

pub const VERSION: u64 = 1;
/// The levels of JSON around a message in a record, and in what `to_json` gives.
pub const RECORD_LEVELS: usize = 1;
const SAVED_LEVELS: usize = RECORD_LEVELS + 2;

impl History {
    pub fn to_json(&self) -> String {
        json::object(|out| {
            out.field("version", VERSION).field("head", self.head_id());
            out.key("records").array(|out| self.log.since(0).iter().for_each(|entry| out.value(&**entry)));
        })
    }

    pub fn from_json(text: &str) -> Result<Self> {
        let document = parse_wrapped(text, SAVED_LEVELS, "the context", Code::InvalidInput)?;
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
        let before = self.lane_up_to(entry.parent.as_ref(), &entry.lane);
        if let Err(violation) = rules::check(&entry, &before, &self.log)
            && !rules::is_from_first_merge(&entry, violation)
        {
            return Err(record.error(&violation.to_string()));
        }
        self.insert(entry, &before);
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

fn read_body(record: &Field) -> Result<EntryKind> {
    let message = |key| Message::read(&record.get(key)).map(SharedMessage::new);
    let count = |field: &Field| field.count(0)?.ok_or_else(|| field.expected("a whole number"));
    let kind = record.get("kind");
    let text = |key| record.get(key).text();
    let scopes = || Scopes::read_list(&record.get("scopes"));
    Ok(match kind.json.escaped() {
        "message" => EntryKind::Message(message("message")?, read_turn(&record.get("turn"))?),
        "shortened" => EntryKind::Shortened { shown: message("message")?, original: message("original")? },
        "fold" => EntryKind::Fold(Rc::new(Fold {
            covers: record.get("covers").list(|position| Ok(count(position)? as usize))?,
            summary: record.get("summary").text()?,
            message: message("message")?,
            started: count(&record.get("started"))?,
        })),
        "child" => {
            let lane = Lane::parse(&record.get("childLane").name()?);
            EntryKind::Child(Rc::new(Child {
                id: text("childId")?,
                key: text("key")?,
                name: text("name")?,
                lane,
            }))
        }
        "spend" => EntryKind::Spend(Rc::new(read_spend(record)?)),
        "run_start" => EntryKind::RunStart(Rc::new(RunStart {
            scopes: Scopes::read_list(&record.get("scopes"))?,
            max_steps: count(&record.get("maxSteps"))?,
            budget: Budget::read(&record.get("budget").get("tokens"), &record.get("budget").get("cost"))?,
            input_start: count(&record.get("inputStart"))? as usize,
            input_id: record.get("inputId").optional_text()?,
            input: record.get("input").optional_text()?,
        })),
        "call_start" => EntryKind::CallStart(Rc::new(CallStart {
            call_id: text("callId")?,
            args: record.get("args").optional_text()?.map(Args::from),
            approval: record.get("approval").optional_text()?,
        })),
        "wait" => EntryKind::Wait(Rc::new(Wait {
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
            EntryKind::Decision(Rc::new(Decision {
                id: text("pendingId")?,
                call_id: text("callId")?,
                answer,
            }))
        }
        "step_output" => {
            let json = text("output")?;
            EntryKind::StepOutput(Rc::new(StepOutput { key: text("key")?, json, scopes: scopes()? }))
        }
        "steering" => EntryKind::Steering(message("message")?),
        "run_resume" => EntryKind::RunResume(scopes()?),
        "run_pause" => EntryKind::RunPause,
        "run_end" => EntryKind::RunEnd,
        "head" => EntryKind::Head,
        _ => return Err(kind.error("must be one of the kinds of this version")),
    })
}

fn read_turn(info: &Field) -> Result<Option<Rc<ReplyInfo>>> {
    if !info.is_set() {
        return Ok(None);
    }
    Ok(Some(Rc::new(ReplyInfo {
        model: info.get("model").text()?,
        spend: read_spend(info)?,
        finish: match info.get("unfinished").flag()? {
            Some(true) => FinishReason::Unfinished,
            _ => FinishReason::from_name(&info.get("finishReason").text()?),
        },
        started: info.get("started").count(0)?.unwrap_or_default(),
        call_scopes: info.get("callScopes").list(Scopes::read_list)?,
    })))
}

fn read_spend(holder: &Field) -> Result<Spend> {
    Ok(Spend {
        usage: Usage::read(&holder.get("usage"))?,
        is_estimate: holder.get("estimated").flag()? == Some(true),
    })
}
