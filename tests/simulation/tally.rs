//! How often each feature and each fault really happened.

use std::fmt;

macro_rules! seen {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Seen { $($name),* }

        const ALL: &[Seen] = &[$(Seen::$name),*];
    };
}

seen! {
    Run Completed Paused MaxSteps BudgetExceeded Aborted Failed RunTimedOut ScopeViolation ContextBusy

    ChatRequest ResponsesRequest AnthropicRequest GeminiRequest AdapterRequest
    PairedCall MarkedRequest Retry Fallback Repair Reshaped SlotsFull MinuteFull SharedSlots
    CutStream BrokenStream StalledStream MalformedStream RateLimit ServerError BadRequest NamedRefusal Overflow
    RepeatedCallId EmptyCallId UnknownTool InvalidArgs NoUsage Searched SearchLeftOut

    UnsafeCall IdempotentCall IdempotentRepeat ApprovedCall SerialCall ScopedCall OutcomeUnknown
    ToolThrows ToolHangs FunctionThrows
    Approval Denial SuppliedResult ReusedId InputOverPause ResumeAfterPause ResumeAfterCrash

    Fold ModelSummary OwnSummary Shortened Unfolded
    HookRewritesInput HookChoosesModel HookStops HookEditsArgs HookDenies HookRewritesResult
    SubAgent NestedChild PauseInChild WorkflowAsTool Sequence Parallel Branch Loop Map

    InjectionObeyed InjectionInChildsInput InjectionInChildsAnswer InjectionInSummary
    LabelAtRunTime LabelBeforeFailure LabelledExtraMessage HookLabelsInput
    ClearedCall ClearedChild ClearedHandOver ClearedByApproval ApprovedChild ApprovedHandOver ApprovedEdit
    DeniedForLabel AskedForLabel RefusedInChild RefusedAfterMerge LabelOutlivesMark

    UsageReported UsageOfFailure UsageOfSummary UsageOfChild UsageOfCutReply SharedUsageHook
    UsageHookThrows ChildsUsageHookThrows UsageLostInCrash

    HookArray EarlierHookDenies Blocked ChildBlocked RequestAfterBlock
    TextRemoved TwoTransforms TransformThrows
    StoredEnding StoredFailure FailureAfterEnd PartialKept ResumeAfterPartial Replay ReplayOfChild

    Media EmptyFile CostBudgetExceeded Fork ForkInRun Merge MergeOverPausedChild

    Abort Steer Crash CrashInWrite Restore Add Save RoundTrip UnsavedRefusal
    Write FailedWrite StoredButFailed TornWrite TornRecord HungWrite LateWrite FailedLock
    LockRefused PositionRefused Takeover Excerpt PageAbove
}

#[derive(Debug, PartialEq)]
pub struct Tally([u64; ALL.len()]);

impl Default for Tally {
    fn default() -> Self {
        Self([0; ALL.len()])
    }
}

impl Tally {
    pub fn count(&mut self, what: Seen) {
        self.0[what as usize] += 1;
    }

    pub fn add(&mut self, other: &Self) {
        for (total, count) in self.0.iter_mut().zip(other.0) {
            *total += count;
        }
    }

    pub fn missing(&self) -> Vec<Seen> {
        ALL.iter().copied().filter(|&what| self.0[what as usize] == 0).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        ALL.iter().zip(self.0).try_for_each(|(what, count)| writeln!(out, "{count:>10} {what:?}"))
    }
}
