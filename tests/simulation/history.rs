//! Reads a context's records as docs/reference/format.md describes them, with none of the core's code.

use serde::Deserialize;
use serde::de::IgnoredAny;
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
    /// These two are `null` where the record has none.
    pub ending: Value,
    block: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message<'a> {
    pub role: &'a str,
    content: Value,
    pub tool_calls: Vec<IgnoredAny>,
    pub tool_call_id: &'a str,
    pub is_error: bool,
}

#[derive(Deserialize)]
pub struct Turn {
    pub usage: Usage,
    #[serde(default)]
    pub estimated: bool,
    #[serde(default)]
    partial: bool,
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

    /// What a run wrote from this position on. What comes before its start closes an earlier run.
    pub fn run_since(&self, position: usize) -> Vec<&Record<'a>> {
        let is_start = |record: &Record| record.is_main("run_start") || record.is_main("run_resume");
        self.records.iter().skip(position).skip_while(|record| !is_start(record)).collect()
    }

    pub fn head(&self) -> Option<&Record<'a>> {
        self.find(self.head)
    }

    /// Whether the last thing said in the conversation, up to `last`, is a reply that an abort cut.
    pub fn ends_in_partial(&self, last: Option<&Record<'a>>) -> bool {
        let mut lineage = std::iter::successors(last, |record| self.find(record.parent));
        let is_said = |record: &&Record| record.is_main("message") || !record.block.is_null();
        lineage.find(|record| record.lane.is_empty() && is_said(record)).is_some_and(Record::is_partial)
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

    pub fn is_partial(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.partial)
    }

    /// The number of the request that this reply answered. Neither a chooser's bare key nor a partial reply tells.
    pub fn request(&self) -> Option<usize> {
        self.turn.as_ref().filter(|turn| !turn.partial).and(number_after("reply ", self.message.text()))
    }

    pub fn reported_tokens(&self) -> u64 {
        let (usage, is_estimate) = match &self.turn {
            Some(turn) => (turn.usage, turn.estimated),
            None => (self.spent, self.estimated),
        };
        if is_estimate { 0 } else { usage.input + usage.output }
    }
}
