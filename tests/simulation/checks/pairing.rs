//! 1. Every request has exactly one result for each call: its own, straight after the reply, in call order.

use std::collections::VecDeque;

use super::{Check, Verdict, ensure};
use crate::faulty::{Item, Prompt};
use crate::marks::number_after;
use crate::stage::Stage;
use crate::tally::Seen;

pub fn check(stage: &Stage, prompt: &Prompt) {
    Check::Pairing.judge(stage, pair(stage, &prompt.items));
}

fn pair(stage: &Stage, items: &[Item]) -> Verdict {
    let mut ids = Vec::new();
    let mut open = VecDeque::new();
    for item in items {
        match *item {
            Item::Turn => ensure!(open.is_empty(), "a message follows calls with no result: {open:?}"),
            Item::Call { id, args } => {
                ensure!(!id.is_empty() && !ids.contains(&id), "the call id {id:?} is empty or used twice");
                ids.push(id);
                open.push_back((id, args));
            }
            Item::Result { id, text } => {
                let (due, args) = open.pop_front().ok_or_else(|| format!("{id} has a result too many"))?;
                ensure!(id == due, "the result of {id} stands where that of {due} should");
                let is_own =
                    !text.starts_with("did ") || number_after("did ", text) == number_after("call ", args);
                ensure!(is_own, "the call {args:?} has another's result: {text:?}");
                stage.count(Seen::PairedCall);
            }
        }
    }
    ensure!(open.is_empty(), "the request ends in calls with no result: {open:?}");
    Ok(())
}
