//! Reads a context's records as docs/reference/format.md describes them, with none of the core's code.

use serde::Deserialize;
use serde_json::Value;

use crate::marks::number_after;
use crate::media::text_of;

#[derive(Deserialize)]
pub struct History<'a> {
    head: &'a str,
    pub records: Vec<Record<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record<'a> {
    pub id: &'a str,
    parent: &'a str,
    pub date: u64,
    pub lane: &'a str,
    pub kind: &'a str,
    /// Empty unless a merge brought it.
    pub origin: &'a str,
    pub message: Message<'a>,
    pub turn: Option<Turn>,
    #[serde(rename = "usage")]
    pub spent: Usage,
    pub estimated: bool,
    pub child_id: &'a str,
    pub child_lane: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message<'a> {
    pub role: &'a str,
    content: Value,
    pub tool_call_id: &'a str,
    pub is_error: bool,
}

#[derive(Deserialize)]
pub struct Turn {
    pub usage: Usage,
    #[serde(default)]
    pub estimated: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Usage {
    input: u64,
    output: u64,
}

impl<'a> History<'a> {
    pub fn read(json: &'a str) -> Self {
        serde_json::from_str(json).expect(json)
    }

    /// The current branch since the conversation's last `run_start`, oldest first.
    pub fn last_run(&self) -> Vec<&Record<'a>> {
        let mut records = Vec::new();
        let mut id = self.head;
        while let Some(record) = self.find(id).filter(|record| !record.is_main("run_start")) {
            records.push(record);
            id = record.parent;
        }
        records.reverse();
        records
    }

    /// The id under which a lane's events come. Empty for the conversation's own.
    pub fn child_in(&self, lane: &str) -> &'a str {
        let opening = self.records.iter().find(|record| record.kind == "child" && record.child_lane == lane);
        opening.map_or("", |record| record.child_id)
    }

    fn find(&self, id: &str) -> Option<&Record<'a>> {
        let (position, _tag) = id.split_once('-')?;
        self.records.get(position.parse::<usize>().ok()?)
    }
}

impl Message<'_> {
    pub fn text(&self) -> &str {
        text_of(&self.content)
    }
}

impl Record<'_> {
    pub fn is_main(&self, kind: &str) -> bool {
        self.lane.is_empty() && self.kind == kind
    }

    /// The number of the request that this reply answered. A chooser's bare key does not tell.
    pub fn request(&self) -> Option<usize> {
        self.turn.as_ref().and(number_after("reply ", self.message.text()))
    }

    pub fn reported_tokens(&self) -> u64 {
        let (usage, is_estimate) = match &self.turn {
            Some(turn) => (turn.usage, turn.estimated),
            None => (self.spent, self.estimated),
        };
        if is_estimate { 0 } else { usage.input + usage.output }
    }
}
