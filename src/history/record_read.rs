//! Reads records, which docs/reference/format.md describes.
//! A later release may add fields to them, so unknown keys pass.

use std::rc::Rc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::ending::EndingJson;
use super::entry::ImportedResult;
use super::rules::{self, Violation};
use super::{
    Answer, BackgroundReply, Block, CallStart, Child, Decision, Entry, EntryId, EntryKind, Fold, History,
    Lane, ProviderReport, ROOT_ID, ReplyInfo, RunStart, StepOutput, View, Wait,
};
use crate::error::{Code, Error, Result};
use crate::json::{Document, Json, Path};
use crate::message::{
    Args, Assistant, FinishReason, MadeFileJson, Media, Message, MessageJson, ProviderCall, ResponseInfo,
    Role, SharedMessage, Source, SourceJson,
};
use crate::read::{self, CostJson, Name, RawJson, UsageJson};
use crate::scope::ScopeList;
use crate::usage::{Budget, Spend};

#[derive(Deserialize)]
struct RecordJson {
    id: String,
    parent: String,
    date: Option<u64>,
    lane: Option<String>,
    origin: Option<String>,
    /// Those of its message, or of its run. The first release would refuse these two within a message.
    sources: Vec<SourceJson>,
    files: Vec<MadeFileJson>,
    #[serde(rename = "*")]
    _others: IgnoredAny,
    #[serde(rename = "...")]
    kind: RecordKind,
}

#[derive(Deserialize)]
#[serde(rename = "a record, by kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum RecordKind {
    Message {
        message: MessageJson,
        turn: Option<ReplyInfoJson>,
    },
    Shortened {
        message: MessageJson,
        original: MessageJson,
    },
    Fold {
        message: MessageJson,
        summary: String,
        covers: Vec<u64>,
        started: u64,
    },
    Spend {
        background: Option<BackgroundJson>,
        #[serde(rename = "...")]
        spend: SpendJson,
    },
    RunStart {
        scopes: ScopeList,
        max_steps: u64,
        budget: Option<BudgetJson>,
        input_start: u64,
        input_id: Option<String>,
        from_server: bool,
        script: bool,
        input: Option<String>,
        block: Option<BlockJson>,
        view: Option<ViewJson>,
    },
    RunPause,
    RunResume {
        scopes: ScopeList,
    },
    RunEnd {
        ending: Option<EndingJson>,
    },
    CallStart {
        call_id: String,
        args: Option<String>,
        approval: Option<String>,
    },
    Wait {
        name: String,
        call_id: String,
        args: String,
        r#for: Awaited,
        scopes: ScopeList,
    },
    Decision {
        pending_id: String,
        call_id: String,
        #[serde(rename = "...")]
        answer: AnswerJson,
    },
    Steering {
        message: MessageJson,
    },
    Child {
        child_id: String,
        key: String,
        name: String,
        child_lane: Name,
    },
    StepOutput {
        key: String,
        output: String,
        scopes: ScopeList,
    },
    Head,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReplyInfoJson {
    model: String,
    finish_reason: String,
    unfinished: bool,
    partial: bool,
    started: Option<u64>,
    call_scopes: Vec<ScopeList>,
    provider_calls: RawJson,
    provider_sources: Option<u64>,
    response: RawJson,
    #[serde(rename = "*")]
    _others: IgnoredAny,
    #[serde(rename = "...")]
    spend: SpendJson,
}

#[derive(Deserialize)]
struct SpendJson {
    usage: Option<UsageJson>,
    estimated: bool,
}

#[derive(Deserialize)]
struct BackgroundJson {
    id: String,
    key: String,
    scopes: ScopeList,
    #[serde(rename = "*")]
    _others: IgnoredAny,
}

#[derive(Deserialize)]
struct BudgetJson {
    tokens: Option<u64>,
    cost: Option<CostJson>,
    #[serde(rename = "*")]
    _others: IgnoredAny,
}

#[derive(Deserialize)]
struct BlockJson {
    input: Vec<MessageJson>,
    text: String,
    #[serde(rename = "*")]
    _others: IgnoredAny,
}

#[derive(Deserialize)]
struct ViewJson {
    positions: Vec<u64>,
    imported: Vec<ImportedJson>,
    #[serde(rename = "*")]
    _others: IgnoredAny,
}

#[derive(Deserialize)]
struct ImportedJson {
    tool: String,
    scopes: ScopeList,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Awaited {
    Approval,
    Result,
}

#[derive(Deserialize)]
#[serde(rename = "a decision, by answer", rename_all = "lowercase")]
enum AnswerJson {
    Approved,
    Denied { text: String },
    Result { text: String },
}

/// An entry that is not in a tree yet.
pub(super) struct Record {
    pub id: EntryId,
    pub parent: Option<EntryId>,
    pub lane: Lane,
    pub kind: EntryKind,
    date: u64,
    origin: Option<u64>,
}

impl Record {
    /// Errors have `code`, and name the record by `path`.
    pub fn read(json: Json, position: usize, path: &Path, code: Code) -> Result<Self> {
        let record: RecordJson = read::from_json(json, path, code)?;
        let id = EntryId::parse(&record.id).filter(|id| id.position == position);
        let parent = EntryId::parse(&record.parent);
        if parent.is_none() && record.parent != ROOT_ID {
            return Err(unknown_parent(path, code));
        }
        Ok(Self {
            id: id
                .ok_or_else(|| Error::new(code, format!("{path}.id does not match the record's position")))?,
            parent,
            lane: Lane::parse(&record.lane.unwrap_or_default()),
            kind: record
                .kind
                .into_entry(SourceJson::into_sources(record.sources), MadeFileJson::into_files(record.files)),
            date: record.date.unwrap_or_default(),
            origin: record.origin.and_then(|origin| u64::from_str_radix(&origin, 16).ok()),
        })
    }

    pub fn into_entry(self, parent: Option<Rc<Entry>>) -> Entry {
        Entry::new(self.id, parent, self.lane, self.date, self.origin, self.kind)
    }
}

impl History {
    /// Adds the next record of a whole log.
    pub(super) fn add_record(&mut self, record: Record, path: &Path, code: Code) -> Result<()> {
        let find = |id| self.entry_with(id).ok_or_else(|| unknown_parent(path, code));
        let parent = record.parent.map(find).transpose()?;
        let inserted = self.insert_read(record.into_entry(parent), false);
        inserted.map(drop).map_err(|violation| Error::new(code, format!("{path} {violation}")))
    }

    /// With `lacks_folded`, a fold is not checked, since what it covers may not have been read.
    pub(super) fn insert_read(
        &mut self,
        entry: Entry,
        lacks_folded: bool,
    ) -> std::result::Result<Rc<Entry>, Violation> {
        let before = self.lane_up_to(entry.parent.as_ref(), &entry.lane);
        let is_child_in_excerpt = self.has_gaps && !entry.lane.is_main();
        match rules::check(&entry, &before, &self.log) {
            Err(Violation::MisplacedFold | Violation::PartedCall) if lacks_folded => {}
            // A merge can add to a child that began before the excerpt does, and its calls are closed later still.
            Err(Violation::ResultWithoutCall) if is_child_in_excerpt => {}
            Err(_) if is_child_in_excerpt && entry.is_copy => {}
            Err(violation) if !rules::is_from_first_merge(&entry, violation) => return Err(violation),
            _ => {}
        }
        Ok(self.insert(entry, &before))
    }
}

fn unknown_parent(path: &Path, code: Code) -> Error {
    Error::new(code, format!("{path}.parent names no record before it"))
}

impl RecordKind {
    fn into_entry(self, sources: Vec<Source>, files: Vec<Media>) -> EntryKind {
        let share =
            |message: MessageJson| SharedMessage::new(Message { sources: sources.clone(), ..message.0 });
        match self {
            Self::Message { mut message, turn } => {
                if let Role::Assistant(reply) = &mut message.0.role {
                    reply.files = files;
                }
                EntryKind::Message(share(message), turn.map(|it| Rc::new(it.into())))
            }
            Self::Shortened { message, original } => {
                EntryKind::Shortened { shown: share(message), original: share(original) }
            }
            Self::Fold { message, summary, covers, started } => {
                let covers = to_positions(covers);
                EntryKind::Fold(Rc::new(Fold { covers, summary, message: share(message), started }))
            }
            Self::Spend { background: Some(BackgroundJson { id, key, scopes, .. }), .. } => {
                EntryKind::Background(Rc::new(BackgroundReply { id, key, scopes: scopes.0 }))
            }
            Self::Spend { spend, .. } => EntryKind::Spend(Rc::new(spend.into())),
            Self::RunStart {
                scopes,
                max_steps,
                budget,
                input_start,
                input_id,
                from_server,
                script,
                input,
                block,
                view,
            } => EntryKind::RunStart(Rc::new(RunStart {
                scopes: scopes.0,
                max_steps,
                budget: budget.map(Budget::from).unwrap_or_default(),
                input_start: input_start as usize,
                input_id,
                is_from_server: from_server,
                is_script: script,
                input,
                sources,
                block: block.map(|block| Rc::new(block.into())),
                view: view.map(|view| Rc::new(view.into())),
            })),
            Self::RunPause => EntryKind::RunPause,
            Self::RunResume { scopes } => EntryKind::RunResume(scopes.0),
            Self::RunEnd { ending } => EntryKind::RunEnd(ending.and_then(EndingJson::into_ending)),
            Self::CallStart { call_id, args, approval } => {
                EntryKind::CallStart(Rc::new(CallStart { call_id, args: args.map(Args::from), approval }))
            }
            Self::Wait { name, call_id, args, r#for, scopes } => {
                let needs_approval = r#for == Awaited::Approval;
                EntryKind::Wait(Rc::new(Wait {
                    name,
                    call_id,
                    args: args.into(),
                    needs_approval,
                    scopes: scopes.0,
                }))
            }
            Self::Decision { pending_id, call_id, answer } => {
                EntryKind::Decision(Rc::new(Decision { id: pending_id, call_id, answer: answer.into() }))
            }
            Self::Steering { message } => EntryKind::Steering(share(message)),
            Self::Child { child_id, key, name, child_lane } => {
                EntryKind::Child(Rc::new(Child { id: child_id, key, name, lane: Lane::parse(&child_lane.0) }))
            }
            Self::StepOutput { key, output, scopes } => {
                EntryKind::StepOutput(Rc::new(StepOutput { key, json: output, scopes: scopes.0 }))
            }
            Self::Head => EntryKind::Head,
        }
    }
}

impl From<ReplyInfoJson> for ReplyInfo {
    fn from(info: ReplyInfoJson) -> Self {
        let finish = if info.unfinished {
            FinishReason::Unfinished
        } else {
            FinishReason::from_name(&info.finish_reason)
        };
        Self {
            model: info.model,
            spend: info.spend.into(),
            finish,
            is_partial: info.partial,
            started: info.started.unwrap_or_default(),
            call_scopes: info.call_scopes.into_iter().map(|list| list.0).collect(),
            provider: ProviderReport {
                calls: Document::trusted(&info.provider_calls.0)
                    .root()
                    .items()
                    .map(ProviderCall::read)
                    .collect(),
                source_count: info.provider_sources.unwrap_or_default() as usize,
                response: ResponseInfo::read(Document::trusted(&info.response.0).root()),
            },
        }
    }
}

impl From<BlockJson> for Block {
    fn from(block: BlockJson) -> Self {
        Self { input: MessageJson::into_messages(block.input), answer: Assistant::saying(block.text) }
    }
}

impl From<ViewJson> for View {
    fn from(view: ViewJson) -> Self {
        let imported =
            view.imported.into_iter().map(|it| ImportedResult { tool: it.tool, scopes: it.scopes.0 });
        Self { positions: to_positions(view.positions), imported_results: imported.collect() }
    }
}

fn to_positions(numbers: Vec<u64>) -> Vec<usize> {
    numbers.into_iter().map(|position| position as usize).collect()
}

impl From<SpendJson> for Spend {
    fn from(spend: SpendJson) -> Self {
        Self { usage: spend.usage.map(Into::into).unwrap_or_default(), is_estimate: spend.estimated }
    }
}

impl From<BudgetJson> for Budget {
    fn from(budget: BudgetJson) -> Self {
        Self { tokens: budget.tokens, cost: budget.cost.map(|cost| cost.0) }
    }
}

impl From<AnswerJson> for Answer {
    fn from(answer: AnswerJson) -> Self {
        match answer {
            AnswerJson::Approved => Self::Approved,
            AnswerJson::Denied { text } => Self::Denied(text),
            AnswerJson::Result { text } => Self::Result(text),
        }
    }
}
