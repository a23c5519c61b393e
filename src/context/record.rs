//! The tree as JSON: one record for each entry, in the order written.

use std::rc::Rc;

use super::{Body, Context, Entry, EntryId, Terms, Turn};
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
        let mut context = Self::default();
        saved.get("records").each(&mut |record| context.read_record(record))?;
        context.head = context.find(&saved.get("head").text()?)?;
        Ok(context)
    }

    fn read_record(&mut self, record: &Field) -> Result<()> {
        let id = EntryId::parse(&record.get("id").text()?).filter(|id| id.position == self.log.len());
        let id = id.ok_or_else(|| record.get("id").error("does not match the record's position"))?;
        let parent = self.find(&record.get("parent").text()?)?;
        let date = record.get("date").count(0)?.unwrap_or_default();
        self.log.push(Rc::new(Entry { id, parent, date, body: read_body(record)? }));
        Ok(())
    }
}

fn read_body(record: &Field) -> Result<Body> {
    Ok(match record.get("kind").choice(&["message", "run_start", "call_start", "spend", "run_end"])? {
        0 => {
            let message = SharedMessage::new(Message::read(&record.get("message"))?);
            Body::Message(message, read_turn(&record.get("turn"))?)
        }
        1 => Body::RunStart(Rc::new(Terms {
            scopes: Scopes::read_list(&record.get("scopes"))?,
            max_steps: record.get("maxSteps").count(1)?.unwrap_or(u64::MAX),
            budget: Budget::read(&record.get("budget").get("tokens"), &record.get("budget").get("cost"))?,
        })),
        2 => Body::CallStart { call_id: record.get("callId").text()? },
        3 => Body::Spend(read_spend(record)?),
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
            out.field("id", self.id.to_string()).field("parent", parent).field("date", self.date);
            match &self.body {
                Body::Message(message, turn) => {
                    message.write(Form::Stored, out.field("kind", "message").key("message"));
                    out.field("turn", turn.as_deref())
                }
                Body::RunStart(terms) => out
                    .field("kind", "run_start")
                    .field("scopes", &terms.scopes)
                    .field("maxSteps", terms.max_steps)
                    .field("budget", terms.budget),
                Body::CallStart { call_id } => out.field("kind", "call_start").field("callId", call_id),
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
