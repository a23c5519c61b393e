//! One thing that happened. Entries never change, and each points to the one before it on its branch.

use std::fmt;
use std::rc::Rc;

use super::{Lane, ROOT_ID};
use crate::event::{Delta, Ending, Event};
use crate::host::Millis;
use crate::message::{
    Args, Assistant, FinishReason, Message, ProviderCall, ResponseInfo, SharedMessage, Source,
};
use crate::scope::Scopes;
use crate::usage::{Budget, Spend};

pub struct Entry {
    pub id: EntryId,
    pub parent: Option<Rc<Entry>>,
    pub lane: Lane,
    pub date: Millis,
    /// What tells an entry from all others, in any tree and through any number of merges.
    pub identity: u64,
    /// Whether a merge made it, from the entry whose identity it has.
    pub is_copy: bool,
    /// Whether the conversation has a run that has not ended, as of this entry.
    pub is_in_run: bool,
    pub kind: EntryKind,
    pub(super) links: Links,
}

/// Ways back that pass over what a reader does not need, so that a question about one lane costs nothing for the
/// other lanes or for what was folded. They follow from the earlier entries, and are never stored.
#[derive(Default)]
pub(super) struct Links {
    /// The entry before this one in its lane, or else the entry that opened the lane.
    pub previous: Option<Rc<Entry>>,
    /// The lane's last message before this entry that is not a tool's result.
    pub last_non_result: Option<Rc<Entry>>,
    /// A fold has it, and so has the start of a run at which an excerpt begins.
    pub after_fold: Option<Box<AfterFold>>,
}

/// All that readers need of the entries before a fold.
pub(super) struct AfterFold {
    /// The entries that stay visible, oldest first.
    pub kept: Vec<Rc<Entry>>,
    /// How many of `kept` come before the summary.
    pub summary_index: usize,
    pub imported_results: Vec<ImportedResult>,
}

/// A result for a call that no run made. It came with a history that was kept elsewhere.
#[derive(Clone, PartialEq)]
pub struct ImportedResult {
    pub tool: String,
    pub scopes: Scopes,
}

#[derive(Clone)]
pub enum EntryKind {
    /// With its details, if a model wrote it in a run.
    Message(SharedMessage, Option<Rc<ReplyInfo>>),
    /// A result of which the model sees only the start.
    Shortened {
        shown: SharedMessage,
        original: SharedMessage,
    },
    Fold(Rc<Fold>),
    /// A sub-agent, a script or a workflow step begins.
    Child(Rc<Child>),
    /// A request that left no reply in the history, but was paid for. An empty one gives up the background reply
    /// before it.
    Spend(Rc<Spend>),
    /// The provider has begun a reply that can be picked up again.
    Background(Rc<BackgroundReply>),
    /// A run began, and its input is just before this.
    RunStart(Rc<RunStart>),
    /// A paused or crashed run was taken up, with these labels added. A child's run also gains labels this way.
    RunResume(Scopes),
    /// The call is about to run. From here until its result, its outcome is unknown.
    CallStart(Rc<CallStart>),
    Wait(Rc<Wait>),
    Decision(Rc<Decision>),
    /// What `steer` took just before a pause. It becomes a message once the step is over.
    Steering(SharedMessage),
    StepOutput(Rc<StepOutput>),
    RunPause,
    /// The run ended, in any way but a pause. The first release did not note how.
    RunEnd(Option<Ending>),
    /// On no branch: it tells a reader of the log that the head is its parent.
    Head,
}

pub struct CallStart {
    pub call_id: String,
    /// If a hook changed them.
    pub args: Option<Args>,
    /// The pending id under which it was approved.
    pub approval: Option<String>,
}

/// A call waits for the caller.
pub struct Wait {
    /// What its pending ids are made from.
    pub name: String,
    pub call_id: String,
    /// What will run, after any hook.
    pub args: Args,
    /// If not, it waits for a result.
    pub needs_approval: bool,
    /// The labels that an approval clears its tool for.
    pub scopes: Scopes,
}

pub struct Decision {
    /// The pending id that it used.
    pub id: String,
    pub call_id: String,
    pub answer: Answer,
}

pub enum Answer {
    Approved,
    Denied(String),
    /// As `ToolOutput::to_stored` writes it, and not yet checked against the tool's schema.
    Result(String),
}

/// What a workflow's step or `until` gave, so that it is not asked again.
pub struct StepOutput {
    pub key: String,
    pub json: String,
    pub scopes: Scopes,
}

/// How a model's reply came about.
pub struct ReplyInfo {
    pub model: String,
    pub spend: Spend,
    pub finish: FinishReason,
    /// Whether it is only the text that had streamed before an abort.
    pub is_partial: bool,
    pub started: Millis,
    /// For each call, its tool's labels, which its result gets whoever supplies it.
    pub call_scopes: Vec<Scopes>,
    pub provider: ProviderReport,
}

/// What the provider told of a reply, beside its message.
#[derive(Default)]
pub struct ProviderReport {
    /// The last state of each call that it ran.
    pub calls: Vec<ProviderCall>,
    /// How many of the message's sources are its own. They follow those of the hooks.
    pub source_count: usize,
    pub response: ResponseInfo,
}

pub struct BackgroundReply {
    /// The provider's id for it.
    pub id: String,
    /// Stands for the model, and for what it was asked.
    pub key: String,
    /// Those of its request.
    pub scopes: Scopes,
}

pub struct Fold {
    /// The positions of the entries that it replaces, in the order in which they were shown.
    pub covers: Vec<usize>,
    pub summary: String,
    /// The summary as the model sees it.
    pub message: SharedMessage,
    pub started: Millis,
}

pub struct Child {
    /// That of its call, for a sub-agent or a script. Random for a workflow step, and empty for a side lane.
    pub id: String,
    /// A workflow step's place in its arrangement, such as `/2/research`. Empty for a sub-agent or a script.
    pub key: String,
    pub name: String,
    pub lane: Lane,
}

/// What holds for a run from its start to its end, through any number of pauses.
#[derive(Clone, Default)]
pub struct RunStart {
    pub scopes: Scopes,
    pub max_steps: u64,
    pub budget: Budget,
    /// The position at which the run's input begins.
    pub input_start: usize,
    /// The id by which a chat client knows the input, and asks to edit or regenerate it.
    pub input_id: Option<String>,
    /// Whether the input is the server's, which a chat does not show as its user's words.
    pub is_from_server: bool,
    /// Whether the calls that follow are a script's or a workflow step's, and so no model's.
    pub is_script: bool,
    /// A workflow's input, as JSON.
    pub input: Option<String>,
    /// For the run's first reply.
    pub sources: Vec<Source>,
    pub block: Option<Rc<Block>>,
    /// The first start after a fold has it.
    pub view: Option<Rc<View>>,
}

/// All that a run needs of the entries before its start, so that a reader of the log can stop there.
pub struct View {
    /// Of the entries that the model sees, in the order in which it sees them.
    pub positions: Vec<usize>,
    pub imported_results: Vec<ImportedResult>,
}

/// Input that a hook refused, with the hook's answer. Neither is an entry's message, so no request can hold them.
pub struct Block {
    pub input: Vec<Message>,
    pub answer: Assistant,
}

impl Child {
    /// Whether it only holds the calls that a script made while others of its calls were open.
    pub fn is_side_lane(&self) -> bool {
        self.id.is_empty()
    }

    /// The child's event, as its parent gives it. A side lane's calls are its script's own, and its end is no event.
    pub fn wrap(&self, event: Event) -> Option<Event> {
        if self.is_side_lane() {
            return Some(event).filter(|event| !matches!(event, Event::Done(_) | Event::Error(_)));
        }
        Some(Event::Child { id: self.id.clone(), name: self.name.clone(), event: Box::new(event) })
    }
}

impl RunStart {
    pub fn of_script(scopes: Scopes) -> Self {
        Self { scopes, is_script: true, ..Self::default() }
    }

    /// All that a blocked run gives before its result. Its text comes as a delta, for readers that show only those.
    pub fn block_events(&self) -> Vec<Event> {
        let Some(block) = &self.block else { return Vec::new() };
        let mut events = Event::of_sources(&self.sources, None);
        if !block.answer.text.is_empty() {
            events.push(Event::TextDelta(Delta::plain(&block.answer.text)));
        }
        events
    }
}

impl EntryKind {
    pub fn message(&self) -> Option<&SharedMessage> {
        match self {
            Self::Message(message, _) | Self::Shortened { shown: message, .. } => Some(message),
            _ => None,
        }
    }

    pub fn spend(&self) -> Option<&Spend> {
        match self {
            Self::Message(_, Some(info)) => Some(&info.spend),
            Self::Spend(spend) => Some(spend),
            _ => None,
        }
    }

    /// The call that this starts, holds up, decides or answers.
    pub fn call_id(&self) -> Option<&str> {
        Some(match self {
            Self::CallStart(start) => &start.call_id,
            Self::Wait(wait) => &wait.call_id,
            Self::Decision(decision) => &decision.call_id,
            _ => &self.message()?.result()?.call_id,
        })
    }
}

impl Entry {
    /// `origin` is the identity of the entry that a merge copies.
    pub fn new(
        id: EntryId,
        parent: Option<Rc<Self>>,
        lane: Lane,
        date: Millis,
        origin: Option<u64>,
        kind: EntryKind,
    ) -> Self {
        let is_in_run = match kind {
            EntryKind::RunStart(_) if lane.is_main() => true,
            EntryKind::RunEnd(_) if lane.is_main() => false,
            _ => parent.as_ref().is_some_and(|parent| parent.is_in_run),
        };
        let (identity, is_copy) = (origin.unwrap_or(id.tag), origin.is_some());
        Self { id, parent, lane, date, identity, is_copy, is_in_run, kind, links: Links::default() }
    }

    pub fn id_or_root(entry: Option<&Self>) -> String {
        entry.map_or(ROOT_ID.to_owned(), |entry| entry.id.to_string())
    }

    /// This entry and its ancestors, newest first.
    pub fn lineage(entry: Option<&Self>) -> impl Iterator<Item = &Self> {
        std::iter::successors(entry, |entry| entry.parent.as_deref())
    }

    pub fn opens(&self, lane: &Lane) -> bool {
        matches!(&self.kind, EntryKind::Child(child) if child.lane == *lane)
    }

    pub fn message(&self) -> Option<&SharedMessage> {
        self.kind.message()
    }

    pub fn is_result(&self) -> bool {
        self.message().is_some_and(|message| message.result().is_some())
    }

    /// What the model sees of the entry: its message, or a fold's summary.
    pub fn shown(&self) -> Option<&SharedMessage> {
        if let EntryKind::Fold(fold) = &self.kind { Some(&fold.message) } else { self.message() }
    }

    /// The message before any shortening.
    pub fn original(&self) -> Option<&SharedMessage> {
        if let EntryKind::Shortened { original, .. } = &self.kind { Some(original) } else { self.message() }
    }

    pub fn spend(&self) -> Option<&Spend> {
        self.kind.spend()
    }
}

impl Drop for Entry {
    /// Frees the ancestors in a loop, since recursion would overflow the stack on a long history.
    fn drop(&mut self) {
        self.links = Links::default();
        let mut next = self.parent.take();
        while let Some(mut parent) = next.and_then(Rc::into_inner) {
            next = parent.parent.take();
        }
    }
}

/// The position finds an entry at once. The tag tells it from what a fork has at that position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
// Every entry has one, and on Wasm a quarter of it would be padding.
#[repr(Rust, packed(4))]
pub struct EntryId {
    pub position: usize,
    pub tag: u64,
}

impl EntryId {
    pub fn parse(text: &str) -> Option<Self> {
        let (position, tag) = text.split_once('-')?;
        Some(Self { position: position.parse().ok()?, tag: u64::from_str_radix(tag, 16).ok()? })
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { position, tag } = *self;
        write!(out, "{position}-{tag:x}")
    }
}
