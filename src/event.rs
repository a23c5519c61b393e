//! What a run tells its reader, and what it ends with.

use crate::error::{Code, Error};
use crate::host::Millis;
use crate::message::{
    FinishReason, JsonText, Media, ProviderCall, ResponseInfo, SharedMessage, Source, ToolCall, ToolOutput,
};
use crate::scope::Scopes;
use crate::usage::Usage;

/// An event of a run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A model is about to be asked.
    #[non_exhaustive]
    StepStart {
        /// The step's number, from 1.
        step: u64,
        /// The id of the model that is tried first.
        model: String,
        /// The labels on the request, which its reply inherits.
        scopes: Scopes,
        /// The labels that the provider's tools may add to the reply. Its deltas come before that is known.
        provider_tool_scopes: Scopes,
    },
    /// A request was changed so that the model would accept it. A run emits each warning once.
    #[non_exhaustive]
    Warning {
        /// What was changed.
        warning: Warning,
        /// The id of the model that the request went to.
        model: String,
    },
    /// A hook, a tool or the provider names something that the answer draws on.
    #[non_exhaustive]
    Source {
        /// What it names.
        source: Source,
        /// The id of the call, if a tool cited it.
        call_id: Option<String>,
    },
    /// More of the answer.
    TextDelta(Delta),
    /// More of the model's thinking.
    ReasoningDelta(Delta),
    /// More of a call's arguments.
    #[non_exhaustive]
    ToolArgsDelta {
        /// The call's id.
        id: String,
        /// The tool's name.
        name: String,
        /// The new piece of JSON.
        delta: Delta,
    },
    /// A tool that the provider runs has started, has got its arguments, or has ended.
    ProviderTool(ProviderCall),
    /// An attempt failed, and another follows. Discard the deltas and the provider's calls that you have shown for this step.
    #[non_exhaustive]
    Retry {
        /// Why the attempt failed.
        error: Error,
        /// The number of the attempt that failed, from 1.
        attempt: u64,
        /// The id of the model that failed.
        model: String,
        /// The wait before the next attempt.
        delay_ms: Millis,
    },
    /// The model made an image or a file. It comes once the reply is complete.
    File(Media),
    /// The model's reply is complete, and has been added to the history.
    Message(SharedMessage),
    /// The reply calls a tool.
    ToolCall(ToolCall),
    /// A call waits for a decision. The run pauses once the step's other calls have ended.
    ApprovalRequest(Pending),
    /// A running tool tells how far it has come.
    #[non_exhaustive]
    ToolProgress {
        /// The call's id.
        id: String,
        /// The tool's name.
        name: String,
        /// What the tool reported.
        data: JsonText,
    },
    /// A call has its result.
    #[non_exhaustive]
    ToolResult {
        /// The call, as the model made it.
        call: ToolCall,
        /// The call's result.
        output: ToolOutput,
    },
    /// The step has ended, together with any calls that it made.
    #[non_exhaustive]
    StepEnd {
        /// The step's number.
        step: u64,
        /// The id of the model that answered.
        model: String,
        /// The tokens that the step used, including failed attempts.
        usage: Usage,
        /// Why the reply ended.
        finish: FinishReason,
        /// The provider's names for the reply.
        response: ResponseInfo,
    },
    /// Older messages were replaced by a summary in what the model sees.
    #[non_exhaustive]
    Fold {
        /// The summary's id in the history.
        id: String,
        /// The summary.
        summary: String,
    },
    /// An event of a sub-agent, a script or a workflow step.
    #[non_exhaustive]
    Child {
        /// The id of the call that started it. A workflow step has a random one.
        id: String,
        /// Its name as a tool or a step.
        name: String,
        /// Its own event.
        event: Box<Event>,
    },
    /// The run has ended or paused. No event follows.
    Done(Box<RunResult>),
    /// The run has failed. No event follows.
    Error(Error),
    /// Only a run that asks for traces gives these.
    #[doc(hidden)]
    Trace(Box<Trace>),
}

impl Event {
    pub(crate) fn of_sources(sources: &[Source], call_id: Option<&str>) -> Vec<Self> {
        let to_event =
            |source: &Source| Self::Source { source: source.clone(), call_id: call_id.map(str::to_owned) };
        sources.iter().map(to_event).collect()
    }

    /// What follows a reply's deltas.
    pub(crate) fn of_reply(reply: &SharedMessage) -> Vec<Self> {
        let mut events: Vec<_> = reply.made_files().iter().cloned().map(Self::File).collect();
        events.push(Self::Message(reply.clone()));
        reply.calls().iter().for_each(|call| events.push(Self::ToolCall(call.clone())));
        events
    }

    pub(crate) fn last(outcome: Result<RunResult, Error>) -> Self {
        outcome.map_or_else(Self::Error, |result| Self::Done(Box::new(result)))
    }
}

/// A change that was made to a request, so that its model would accept it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Warning {
    /// What kind of change it is.
    pub code: WarningCode,
    /// What was changed and why, for a person to read.
    pub message: String,
}

/// The kind of change that a [`Warning`] reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningCode {
    /// A setting was left out.
    SettingDropped,
    /// A setting was sent with another value, or in another way. Or a background reply was not picked up.
    SettingChanged,
    /// The model refused the request, and was sent the same content in another form.
    RequestReshaped,
    /// A file was replaced by a note.
    ContentDropped,
    /// Long messages were cut, since the request did not fit the model's window.
    ContentShortened,
}

impl Warning {
    pub(crate) fn new(code: WarningCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(crate) fn setting_dropped(name: &str, reason: &str) -> Self {
        Self::new(WarningCode::SettingDropped, format!("{name} was left out, since {reason}"))
    }
}

impl WarningCode {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::SettingDropped => "setting_dropped",
            Self::SettingChanged => "setting_changed",
            Self::RequestReshaped => "request_reshaped",
            Self::ContentDropped => "content_dropped",
            Self::ContentShortened => "content_shortened",
        }
    }
}

/// A piece of a streamed reply.
#[derive(Debug)]
pub struct Delta {
    /// The new text.
    pub text: String,
    /// With `partials`, the edits that bring the reader's copy of the value up to date, as JSON.
    pub(crate) edits: Option<String>,
}

impl Delta {
    pub(crate) fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), edits: None }
    }
}

/// Where a piece of work begins or ends, for a tracer to make spans of.
#[derive(Debug)]
pub enum Trace {
    Start(RunKind),
    CallStart(ToolCall),
    RequestStart {
        model: ModelIdentity,
        messages: Option<Vec<SharedMessage>>,
    },
    /// What the provider reported for the request that started last, which may never end.
    Usage(Usage),
    RequestEnd {
        finish: Result<FinishReason, Error>,
        response: ResponseInfo,
        message: Option<SharedMessage>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RunKind {
    Agent,
    Workflow,
    /// A workflow's step that is a plain function or a tool.
    Function,
    Script,
}

/// What may be told of a model. It is built field by field, so that no secret can come along.
#[derive(Debug)]
pub struct ModelIdentity {
    pub id: String,
    /// These three are `None` for a model that the caller's own code reaches.
    pub protocol: Option<&'static str>,
    pub model: Option<String>,
    pub base_url: Option<String>,
}

/// How a run ended, if it did not fail.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The model gave its answer, or a hook stopped the run.
    #[default]
    Completed,
    /// A call waits for you. Answer it with [`Agent::resume`](crate::Agent::resume).
    Paused,
    /// The run reached its limit of steps.
    MaxSteps,
    /// The run spent its budget.
    BudgetExceeded,
    /// The run was aborted.
    Aborted,
}

impl Status {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let all = [Self::Completed, Self::Paused, Self::MaxSteps, Self::BudgetExceeded, Self::Aborted];
        all.into_iter().find(|status| status.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Paused => "paused",
            Self::MaxSteps => "max_steps",
            Self::BudgetExceeded => "budget_exceeded",
            Self::Aborted => "aborted",
        }
    }
}

/// How a run ended, as its conversation keeps it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ending {
    /// What became of the run.
    pub outcome: Outcome,
    /// Why its last reply ended.
    pub finish: Option<FinishReason>,
    /// Whether a hook blocked its input.
    pub is_blocked: bool,
}

/// What became of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It had a result with this status.
    Ended(Status),
    /// It failed. The error's message is not kept, since it may quote anything.
    Failed(Code),
    /// It crashed, and new input came before it was resumed.
    Interrupted,
}

impl Outcome {
    pub(crate) fn of(status: Result<Status, &Error>) -> Self {
        status.map_or_else(|error| Self::Failed(error.code()), Self::Ended)
    }
}

/// What a run ends with.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RunResult {
    /// How it ended.
    pub status: Status,
    /// The text of the model's last reply.
    pub text: String,
    /// The answer as a value, if the agent has an output schema and the run completed.
    pub output: Option<JsonText>,
    /// How many replies the model gave, across pauses.
    pub steps: u64,
    /// The tokens that the run used, across pauses and including its sub-agents.
    pub usage: Usage,
    /// Why the last reply ended.
    pub finish: Option<FinishReason>,
    /// The calls that wait, if the run paused.
    pub pending: Vec<Pending>,
    /// Whether a hook blocked the input. `text` is then what the hook answered.
    pub is_blocked: bool,
}

/// A call that waits for a decision or a result.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Pending {
    /// The id to pass to [`Answers`](crate::Answers). Each id can be used once.
    pub id: String,
    /// The call, with the arguments that will run.
    pub call: ToolCall,
    /// Whether it waits for a decision. If not, it waits for a result.
    pub needs_approval: bool,
    /// The labels that its tool is not cleared for, if those are a reason why it waits.
    pub scopes: Scopes,
}
