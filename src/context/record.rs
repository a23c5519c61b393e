//! The tree as JSON: one record for each entry, in the order written.

use std::rc::Rc;

use super::{Body, Branch, Child, Context, Entry, EntryId, Fold, Lane, Terms, Turn};
use crate::error::{Code, Result};
use crate::field::{Field, parse};
use crate::json::{self, Encode, Writer};
use crate::message::{FinishReason, Form, Message, SharedMessage};
use crate::scope::Scopes;
use crate::usage::{Budget, Spend, Usage};

const VERSION: u64 = 1;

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
        let (version, records) = (saved.get("version"), saved.get("records"));
        match version.count(1)? {
            Some(VERSION) if records.is_set() => {}
            Some(VERSION) => return Err(records.expected("an array")),
            Some(newer) => {
                return Err(version.error(&format!("is {newer}, which only a newer agentfold can read")));
            }
            None => return Err(version.expected("a number, as toJSON gives it")),
        }
        let mut context = Self::default();
        records.each(&mut |record| context.read_record(record))?;
        context.head = context.read_reference(&saved.get("head"))?;
        Ok(context)
    }

    fn read_record(&mut self, record: &Field) -> Result<()> {
        let id = EntryId::parse(&record.get("id").text()?).filter(|id| id.position == self.log.len());
        let origin = record.get("origin").optional_text()?;
        let entry = Entry {
            id: id.ok_or_else(|| record.get("id").error("does not match the record's position"))?,
            parent: self.read_reference(&record.get("parent"))?,
            lane: Lane::parse(&record.get("lane").optional_text()?.unwrap_or_default()),
            date: record.get("date").count(0)?.unwrap_or_default(),
            origin: origin.and_then(|origin| u64::from_str_radix(&origin, 16).ok()),
            body: read_body(record)?,
        };
        check_place(&entry).map_err(|problem| record.error(problem))?;
        self.log.push(Rc::new(entry));
        Ok(())
    }

    fn read_reference(&self, field: &Field) -> Result<Option<Rc<Entry>>> {
        self.find(&field.text()?).map_err(|_| field.error("names no record before it"))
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
    kind.choice(&["message", "shortened", "fold", "child", "spend", "run_start", "call_start", "run_end"])?;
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
            Body::Child(Rc::new(Child { id: record.get("childId").text()?, lane }))
        }
        "spend" => Body::Spend(Rc::new(read_spend(record)?)),
        "run_start" => Body::RunStart(Rc::new(Terms {
            scopes: Scopes::read_list(&record.get("scopes"))?,
            max_steps: count(&record.get("maxSteps"))?,
            budget: Budget::read(&record.get("budget").get("tokens"), &record.get("budget").get("cost"))?,
            input_start: count(&record.get("inputStart"))? as usize,
        })),
        "call_start" => Body::CallStart { call_id: record.get("callId").text()? },
        _ => Body::RunEnd,
    })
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
    })))
}

fn read_spend(holder: &Field) -> Result<Spend> {
    Ok(Spend {
        usage: Usage::read(&holder.get("usage"))?,
        is_estimate: holder.get("estimated").flag()? == Some(true),
    })
}

fn write_spend<'a>(spend: &Spend, out: &'a mut Writer) -> &'a mut Writer {
    out.field("usage", spend.usage).field("estimated", spend.is_estimate.then_some(true))
}

impl Encode for Entry {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            let parent = self.parent.as_ref().map_or(super::ROOT_ID.to_owned(), |it| it.id.to_string());
            out.field("id", self.id.to_string())
                .field("parent", parent)
                .field("date", self.date)
                .field("lane", (!self.lane.is_main()).then_some(self.lane.as_str()))
                .field("origin", self.origin.map(|origin| format!("{origin:x}")));
            match &self.body {
                Body::Message(message, turn) => {
                    message.write(Form::Stored, out.field("kind", "message").key("message"));
                    out.field("turn", turn.as_deref())
                }
                Body::RunStart(terms) => out
                    .field("kind", "run_start")
                    .field("scopes", &terms.scopes)
                    .field("maxSteps", terms.max_steps)
                    .field("budget", terms.budget)
                    .field("inputStart", terms.input_start as u64),
                Body::CallStart { call_id } => out.field("kind", "call_start").field("callId", call_id),
                Body::Shortened { shown, original } => {
                    shown.write(Form::Stored, out.field("kind", "shortened").key("message"));
                    original.write(Form::Stored, out.key("original"));
                    out
                }
                Body::Fold(fold) => {
                    fold.message.write(Form::Stored, out.field("kind", "fold").key("message"));
                    out.key("covers").array(|out| fold.covers.iter().for_each(|&at| out.value(at as u64)));
                    out.field("summary", &fold.summary).field("started", fold.started)
                }
                Body::Child(child) => out
                    .field("kind", "child")
                    .field("childId", &child.id)
                    .field("childLane", child.lane.as_str()),
                Body::Spend(spend) => write_spend(spend, out.field("kind", "spend")),
                Body::RunEnd => out.field("kind", "run_end"),
            };
        });
    }
}

impl Encode for Turn {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            write_spend(&self.spend, out.field("model", &self.model))
                .field("unfinished", (self.finish == FinishReason::Unfinished).then_some(true))
                .field("finishReason", self.finish.name())
                .field("started", self.started);
        });
    }
}
