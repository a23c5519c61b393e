//! Marks in text, by which the checks follow data without trusting the core.
//!
//! Text that enters under the label `pii` holds `#pii`, and whoever writes from what they read repeats the
//! marks in it. Requests, calls and agents are numbered in text too, as in `call 120`.
//!
//! `#untrusted` is also an injected instruction: a model that reads it calls a restricted tool.

use std::fmt;

use crate::stage::Stage;

const MARKS: [&str; 3] = ["#untrusted", "#pii", "#health"];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Marks(u8);

impl Marks {
    pub const ALL: Self = Self((1 << MARKS.len()) - 1);
    pub const INJECTION: Self = Self(1);

    pub fn any(stage: &Stage) -> Self {
        Self(stage.roll(0..=Self::ALL.0.into()) as u8)
    }

    /// With this chance one mark, or else none.
    pub fn maybe_one(stage: &Stage, percent: u64) -> Self {
        Self(u8::from(stage.chance(percent)) << stage.index(MARKS.len()))
    }

    pub fn found_in(text: &str) -> Self {
        let found = MARKS.iter().enumerate().filter(|(_, mark)| text.contains(*mark));
        Self(found.map(|(bit, _)| 1 << bit).sum())
    }

    /// For labels that the core names, which the checks compare with marks.
    pub fn of_labels<'a>(labels: impl IntoIterator<Item = &'a str>) -> Self {
        Self::found_in(&labels.into_iter().flat_map(|label| ["#", label]).collect::<String>())
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn includes(self, other: Self) -> bool {
        other.without(self).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn labels(self) -> Vec<&'static str> {
        self.each().map(|mark| &mark[1..]).collect()
    }

    /// As the option `scope` takes it.
    pub fn label(self) -> Option<&'static str> {
        self.labels().pop()
    }

    fn each(self) -> impl Iterator<Item = &'static str> {
        (0..MARKS.len()).filter(move |bit| self.0 & (1 << bit) != 0).map(|bit| MARKS[bit])
    }
}

/// Each mark with a space before it.
impl fmt::Display for Marks {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.each().try_for_each(|mark| write!(out, " {mark}"))
    }
}

pub fn number_after(word: &str, text: &str) -> Option<usize> {
    let (_, rest) = text.split_once(word)?;
    rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

/// A call's number is unique whatever id it gets, and tells which request it answered.
pub fn call_number(request: usize, index: usize) -> usize {
    request * 10 + index
}

pub fn index_of(call: usize) -> usize {
    call % 10
}

pub fn request_of(call: usize) -> usize {
    call / 10
}

/// The text of the call that began a child, where `json` has that as a message: it is the child's input.
pub fn child_input(json: &str) -> Option<&str> {
    let starts = [r#""content":"call "#, r#""text":"call "#];
    let start = starts.iter().find_map(|start| Some(json.find(start)? + start.len() - "call ".len()))?;
    json[start..].split(['"', '\\']).next()
}
