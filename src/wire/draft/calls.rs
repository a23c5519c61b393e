//! The calls of a reply while they arrive.
//!
//! Servers repeat a call, or send the rest of one under a new id. So a call that may be part of an earlier one is not
//! shown until the reply has ended, when [`Draft::join_calls`] can tell.

use super::growing::Growing;
use super::{DELTA_OVERHEAD, Draft, DraftDelta, MAX_RESPONSE};
use crate::error::{Code, Error, Result};
use crate::json::schema::equal;
use crate::json::{Document, Json, Partial, Writer, is_json};
use crate::message::{MAX_CALLS, ToolCall};

const USUAL_ID_AND_NAME: usize = 128;

#[derive(Default)]
pub struct DraftCall {
    pub given_id: String,
    pub name: String,
    /// Whether it turned out to be part of an earlier call.
    pub is_joined: bool,
    /// Chosen when first shown, since the provider's may come late.
    id: Option<String>,
    args: Growing,
    /// Follows the arguments only when asked about them, and has read this many bytes.
    followed: (Partial, usize),
    /// The earlier call that this one may repeat or continue.
    earlier: Option<usize>,
    /// Whether the server put it in that call's place, and did not just give it the same id.
    shares_place: bool,
}

impl DraftCall {
    pub fn has_args(&self) -> bool {
        !self.args.text.trim_ascii().is_empty()
    }

    /// Whether `args` are those so far, sent again from their start.
    pub fn is_restarted_by(&self, args: &str) -> bool {
        self.has_args() && args.starts_with(&self.args.text)
    }

    /// Takes in `later` if that is no call of its own, and returns whether it did.
    fn join(&mut self, later: &Self) -> bool {
        let is_nameless = later.name.is_empty();
        let has_new_id = !later.given_id.is_empty() && later.given_id != self.given_id;
        if !is_nameless && later.name != self.name {
            return false;
        }
        let (known, new) = (self.args.text.as_str(), later.args.text.as_str());
        // Two named calls under two ids are two calls, unless only one of them got any arguments.
        if has_new_id && !is_nameless && self.has_args() == later.has_args() {
            return false;
        }
        // Some servers send `{}` before the arguments, or after them.
        let is_placeholder = |args: &str| match args.trim_ascii() {
            "{}" => later.shares_place || is_nameless,
            args => args.is_empty(),
        };
        let is_unannounced = is_nameless && later.given_id.is_empty();
        if new.trim_ascii().is_empty() || (self.has_args() && is_placeholder(new)) || are_equal(known, new) {
            return true;
        }
        if is_placeholder(known) || (is_json(new) && new.starts_with(known)) {
            self.args.text = new.to_owned();
        } else if is_unannounced || !(is_json(known) || is_json(new)) {
            self.args.text.push_str(new);
        } else {
            return false;
        }
        true
    }
}

fn are_equal(left: &str, right: &str) -> bool {
    match (Document::parse(left), Document::parse(right)) {
        (Ok(left), Ok(right)) => equal(left.root(), right.root()),
        _ => false,
    }
}

impl Draft {
    pub fn calls(&self) -> &[DraftCall] {
        &self.calls
    }

    /// Gives the new call's index. `earlier` is a call that it may repeat or continue.
    pub fn start_call(&mut self, earlier: Option<usize>) -> Result<usize> {
        if self.calls.len() == MAX_CALLS {
            return Err(Error::new(
                Code::LimitExceeded,
                format!("the reply has over {MAX_CALLS} tool calls"),
            ));
        }
        self.calls.push(DraftCall { earlier, shares_place: earlier.is_some(), ..DraftCall::default() });
        Ok(self.calls.len() - 1)
    }

    /// Adds a call that came in one piece.
    pub fn add_call(&mut self, id: Json, name: Json, args: Json) -> Result<usize> {
        let index = self.start_call(None)?;
        self.push_call(index, id, name, args);
        Ok(index)
    }

    /// Adds a fragment to a call. Of ids and of names, the first that is not empty counts.
    pub fn push_call(&mut self, index: usize, id: Json, name: Json, args: Json) {
        let Some((before, [call, ..])) = self.calls.split_at_mut_checked(index) else { return };
        if call.name.is_empty() {
            call.name.push_str(&name.text());
        }
        if call.given_id.is_empty() && !id.escaped().is_empty() {
            call.given_id.push_str(&id.text());
            let same_id = before.iter().rposition(|other| other.given_id == call.given_id);
            call.earlier = call.earlier.or(same_id.filter(|_| self.joins_calls));
        }
        self.push_args(index, args);
    }

    pub fn push_args(&mut self, index: usize, args: Json) {
        let Some(call) = self.calls.get_mut(index) else { return };
        let start = call.args.text.len();
        let Some(added) = call.args.push(args).map(str::len) else { return };
        // Each delta repeats the id and the name, which counts if they are unusually long.
        let repeated = (call.given_id.len() + call.name.len()).saturating_sub(USUAL_ID_AND_NAME);
        self.size = self.size.saturating_add(DELTA_OVERHEAD + repeated + added);
        if call.earlier.is_none() {
            self.show_args(index, start);
        }
    }

    fn show_args(&mut self, index: usize, start: usize) {
        let Some(call) = self.calls.get_mut(index) else { return };
        let text = call.args.text.get(start..).unwrap_or_default();
        if !text.is_empty() && self.size <= MAX_RESPONSE {
            let id = call.id.get_or_insert_with(|| self.listener.call_id(&call.given_id));
            self.listener.delta(DraftDelta::Args { id, name: &call.name, text });
        }
    }

    /// Sets the arguments that a finished call is said to have, whether or not they were streamed.
    pub fn settle_args(&mut self, index: usize, args: Json) {
        match self.calls.get_mut(index) {
            Some(call) if !call.args.text.is_empty() && !args.escaped().is_empty() => {
                call.args = Growing::from_text(args.text().into_owned());
            }
            Some(call) if call.args.text.is_empty() => self.push_args(index, args),
            _ => {}
        }
    }

    /// Whether the call's arguments are a whole object by now.
    pub fn has_whole_args(&mut self, index: usize) -> bool {
        let Some(DraftCall { args, followed: (partial, read), .. }) = self.calls.get_mut(index) else {
            return false;
        };
        let new = args.text.get(std::mem::replace(read, args.text.len())..).unwrap_or_default();
        partial.push(new, &mut Writer::default());
        partial.is_whole()
    }

    /// Marks each call that only repeats or continues an earlier one, and shows those that were held back.
    pub fn join_calls(&mut self) {
        // From the last, so that a call is whole before it is compared.
        for index in (0..self.calls.len()).rev() {
            let Some((before, [call, ..])) = self.calls.split_at_mut_checked(index) else { continue };
            let mut next = call.earlier;
            while let Some(earlier) = next.and_then(|position| before.get_mut(position)) {
                call.is_joined = earlier.join(call);
                next = earlier.earlier.filter(|_| !call.is_joined);
                if call.name.is_empty() && call.given_id == earlier.given_id {
                    call.name.clone_from(&earlier.name);
                }
            }
        }
        for index in 0..self.calls.len() {
            if self.calls.get(index).is_some_and(|call| !call.is_joined && call.id.is_none()) {
                self.show_args(index, 0);
            }
        }
    }

    pub(super) fn finish_calls(&mut self, was_cut: bool) -> Vec<ToolCall> {
        let count = self.calls.len();
        let mut calls = Vec::with_capacity(count);
        for (index, mut call) in std::mem::take(&mut self.calls).into_iter().enumerate() {
            if call.is_joined {
                continue;
            }
            let mut args = call.args.finish();
            // No text means no arguments, unless the reply was cut before they began.
            if args.trim_ascii().is_empty() && !(was_cut && index + 1 == count) {
                args = "{}".to_owned();
            }
            let id = call.id.unwrap_or_else(|| self.listener.call_id(&call.given_id));
            calls.push(ToolCall { id, name: call.name, args: args.into(), given_id: None });
        }
        calls
    }
}
