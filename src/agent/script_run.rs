//! Makes the calls that a script asks for, and gives it their results.
//!
//! A resumed script starts again from its first line, and reads the results that are on record. No call is begun or
//! continued until it has read them all, and has asked for exactly the calls on record.

use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};

use super::calls::{CallsEnd, run_calls};
use super::script_call::ScriptCall;
use crate::error::{Code, Error, Result};
use crate::event::{Outcome, Status};
use crate::history::{EntryKind, RunStart, ScriptLog, fresh_call_id};
use crate::message::{MAX_CALLS, ToolCall, ToolOutput};
use crate::run::{LaneRun, open_side_lane};
use crate::scope::Scopes;
use crate::tool::{Turn, error_for_script};

const ANOTHER_PATH: &str = "The script was stopped, since after a pause or a crash it did not make the same calls \
                            as before.";

struct ScriptRun<'a> {
    run: &'a LaneRun,
    script_call: &'a ScriptCall,
    log: ScriptLog,
    /// How many calls the script has asked for, and how many results it has read.
    asked: usize,
    read: usize,
    /// The labels on all that it has read.
    scopes: Scopes,
    /// The lanes that may have open calls from before a resume.
    resumed: Vec<LaneRun>,
    unrecorded: Vec<ToolCall>,
    /// One for each lane whose calls are running.
    running: FuturesUnordered<LocalBoxFuture<'a, Result<()>>>,
}

/// Gives the script's result, or `None` if it waits for the caller.
pub async fn run_script(run: &LaneRun, script_call: &ScriptCall) -> Result<Option<ToolOutput>> {
    let mut state = ScriptRun::new(run, script_call);
    let script = script_call.sandbox.interpreter.load(&script_call.code, state.log.seed);
    let mut turn = Turn { result: None, date: state.log.start_date, is_replay: state.is_behind() };
    loop {
        let outcome = script.advance(turn).await?;
        outcome.calls.into_iter().try_for_each(|call| state.accept(call))?;
        if let Some(end) = outcome.end {
            state.check_caught_up()?;
            // Calls that a failure has left running may take effect, so their outcome belongs on record.
            while state.running.next().await.transpose()?.is_some() {}
            return Ok(Some(end));
        }
        match state.next_turn().await? {
            Some(next) => turn = next,
            None => return Ok(None),
        }
    }
}

impl<'a> ScriptRun<'a> {
    fn new(run: &'a LaneRun, script_call: &'a ScriptCall) -> Self {
        let log = run.script_log();
        let mut resumed = vec![run.clone()];
        log.side_lanes.iter().for_each(|side| resumed.push(run.of_child(side)));
        let (asked, read, unrecorded, running) = Default::default();
        Self { run, script_call, log, asked, read, scopes: run.run_scopes(), resumed, unrecorded, running }
    }

    fn is_behind(&self) -> bool {
        self.asked < self.log.calls.len()
    }

    fn check_caught_up(&self) -> Result<()> {
        if self.is_behind() { Err(took_another_path()) } else { Ok(()) }
    }

    fn accept(&mut self, call: ToolCall) -> Result<()> {
        match self.log.calls.get(self.asked) {
            Some(recorded) if recorded.name == call.name && recorded.args == call.args => {}
            Some(_) => return Err(took_another_path()),
            None => self.unrecorded.push(ToolCall { id: fresh_call_id(self.run.host().random()), ..call }),
        }
        self.asked += 1;
        Ok(())
    }

    /// `None` if no result can come until the caller answers.
    async fn next_turn(&mut self) -> Result<Option<Turn>> {
        while self.read == self.log.results.len() {
            self.check_caught_up()?;
            self.start_calls()?;
            if self.running.is_empty() {
                return Ok(None);
            }
            self.wait_for_change().await?;
        }
        let next = self.log.results.get(self.read).filter(|next| next.call_number < self.asked);
        let next = next.ok_or_else(took_another_path)?;
        self.read += 1;
        self.scopes.add(&next.message.scopes);
        let output = next.message.result().map(|it| error_for_script(ToolOutput::from_result(it, true)));
        let result = output.map(|output| (next.call_number, output));
        Ok(Some(Turn { result, date: next.date, is_replay: self.is_behind() }))
    }

    /// Waits for a result, or for a lane's calls to end or to wait.
    async fn wait_for_change(&mut self) -> Result<()> {
        poll_fn(|task| {
            let ended = self.running.poll_next_unpin(task);
            self.log.catch_up(&self.run.state().history());
            match ended {
                Poll::Pending if self.read == self.log.results.len() => Poll::Pending,
                Poll::Ready(Some(outcome)) => Poll::Ready(outcome),
                _ => Poll::Ready(Ok(())),
            }
        })
        .await
    }

    fn start_calls(&mut self) -> Result<()> {
        std::mem::take(&mut self.resumed).into_iter().for_each(|lane| self.run_open_calls(lane));
        let ScriptCall { config, sandbox, .. } = self.script_call;
        while !self.unrecorded.is_empty() {
            let lane = match self.log.open_in_own_lane {
                0 => self.run.clone(),
                _ if self.has_serial_tools() => break,
                _ => self.open_side_lane()?,
            };
            // A serial call is recorded alone and in its turn, so that a script which fails meanwhile never starts it.
            let serial =
                self.unrecorded.iter().position(|call| config.is_serial_call(&sandbox.tools, &call.name));
            let count = serial.map_or(self.unrecorded.len(), |index| index.max(1));
            let later = self.unrecorded.split_off(count.min(MAX_CALLS));
            let calls = std::mem::replace(&mut self.unrecorded, later);
            lane.record_calls(calls, self.scopes.clone());
            self.log.catch_up(&self.run.state().history());
            self.run_open_calls(lane);
        }
        Ok(())
    }

    /// Such a script keeps to its own lane, so that no call can overlap a serial one.
    fn has_serial_tools(&self) -> bool {
        let ScriptCall { config, sandbox, .. } = self.script_call;
        config.is_serial || sandbox.tools.all().iter().any(|tool| tool.definition().is_serial)
    }

    fn open_side_lane(&self) -> Result<LaneRun> {
        let lane =
            open_side_lane(self.run, &self.script_call.name).map_err(|it| it.with_code(Code::ToolFailed))?;
        lane.record(EntryKind::RunStart(Rc::new(RunStart::of_script(self.scopes.clone()))));
        Ok(lane)
    }

    fn run_open_calls(&self, lane: LaneRun) {
        let (calls, ScriptCall { config, sandbox, .. }) = (lane.open_calls(), self.script_call);
        if calls.is_empty() {
            return;
        }
        // A resume may have brought labels.
        lane.record_labels_for_parent(&self.run.run_scopes());
        let is_side_lane = lane.lane() != self.run.lane();
        let work = async move {
            if run_calls(&lane, config, &sandbox.tools, &calls).await? == CallsEnd::AllAnswered
                && is_side_lane
            {
                lane.record_end(Outcome::Ended(Status::Completed));
            }
            Ok(())
        };
        self.running.push(work.boxed_local());
    }
}

fn took_another_path() -> Error {
    Error::new(Code::ToolFailed, ANOTHER_PATH)
}
