//! A run's start and its end. However it ends, it leaves a context that the next run can use.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::start::Start;
use super::trace::Tracing;
use super::workflow::Workflow;
use super::{Agent, Desk, Session, Settings};
use crate::error::{Code, Error, Result};
use crate::event::{RunResult, Status};
use crate::field::{Field, parse};
use crate::history::{EntryKind, Phase, Progress, ReplyInfo, RunStart};
use crate::message::{FinishReason, Message, SharedMessage};
use crate::model::Model;
use crate::scope::Scopes;

/// What can be run, at the top or as a tool.
pub enum Program {
    Agent(Rc<Settings>),
    Workflow(Workflow),
}

impl Program {
    /// Reads `{ agent, run }` or `{ workflow, run }`.
    pub fn parse(text: &str) -> Result<Self> {
        let document = parse(text, "the options", Code::InvalidConfig)?;
        if document.root().get("workflow").is_set() {
            return Workflow::read(document.root()).map(Self::Workflow);
        }
        Ok(Self::Agent(Rc::new(Settings::read(document.root())?)))
    }

    /// Runs at the top, on a context that the session has claimed.
    async fn start(self, session: Rc<Session>, start: Start) -> Result<RunResult> {
        let desk = Desk::new(session);
        let prepare = async {
            if matches!(start, Start::Resume(_)) && desk.progress().phase != Phase::Ended {
                self.check_tools(&desk, desk.branch()).await?;
            }
            desk.session.lock().await
        };
        // After an abort here, the run itself ends at its first poll.
        if let Err(error) = desk.unless_interrupted(u64::MAX, prepare).await {
            return desk.release().await.and(Err(error));
        }
        self.run(desk, start, Scopes::default()).await
    }

    /// `inherited` are the labels of a child's parent.
    pub(super) fn run(
        self,
        desk: Desk,
        start: Start,
        inherited: Scopes,
    ) -> LocalBoxFuture<'static, Result<RunResult>> {
        desk.trace_start(if matches!(self, Self::Agent(_)) { "agent" } else { "workflow" });
        match self {
            Self::Agent(settings) => Agent::new(desk, settings).run(start, inherited).boxed_local(),
            Self::Workflow(workflow) => workflow.run(desk, start, inherited).boxed_local(),
        }
    }
}

/// Checks all that was passed, and claims the context at once. The rest happens as the future is polled.
/// `how` is `{ input }` or `{ resume }`, with `store` if the context has one and `trace` for a tracer.
pub fn launch(
    session: &Rc<Session>,
    options: &str,
    how: &str,
) -> Result<impl Future<Output = Result<RunResult>> + use<>> {
    let program = Program::parse(options)?;
    let document = parse(how, "input", Code::InvalidInput)?;
    let how = Field::new(document.root(), "", Code::InvalidInput);
    session.context.borrow().ensure_idle()?;
    let start = Start::read(&how, &session.context.borrow())?;
    if let Some(has_content) = how.get("trace").get("content").flag()? {
        session.tracing.set(if has_content { Tracing::Content } else { Tracing::Work });
    }
    session.claim(how.json.get("store"))?;
    match &program {
        Program::Agent(settings) if settings.is_stateless => session.make_stateless(settings.scopes.clone()),
        Program::Agent(_) => {}
        // It has no next step that could take a message up.
        Program::Workflow(_) => drop(session.end_steering()),
    }
    Ok(program.start(session.clone(), start))
}

/// Emits the texts' vectors. Gives `false` if it was aborted.
pub async fn embed(session: Rc<Session>, settings: Settings, texts: Vec<String>) -> Result<bool> {
    let agent = Agent::new(Desk::new(session), Rc::new(settings));
    let Settings { roles, scopes, run_timeout, .. } = &*agent.settings;
    let work = agent.router().embed(&roles.embed, &texts, scopes);
    Ok(agent.desk.unless_interrupted(*run_timeout, work).await?.is_some())
}

impl Agent {
    async fn run(self, start: Start, mut scopes: Scopes) -> Result<RunResult> {
        scopes.add(&self.settings.scopes);
        scopes.add(&self.missing_labels());
        if !self.desk.is_top() && self.settings.hooks.before_run.is_some() && matches!(start, Start::Input(_))
        {
            // Its labels are on record before any hook runs, since the parent is told what a hook throws.
            self.desk.record(EntryKind::RunStart(Rc::new(self.terms(scopes.clone()))));
            self.desk.end(None);
        }
        let mut has_begun = false;
        let work = async {
            match start {
                Start::Input(input) => self.begin(input, scopes).await?,
                Start::Resume(_) if self.has_final_answer()? => return Ok(Status::Completed),
                Start::Resume(answers) => self.take_up(self.terms(scopes), answers).await?,
            }
            has_begun = true;
            // Of two that start from one position, this decides which goes on.
            self.desk.flush().await?;
            self.desk.check_crashes()?;
            self.work().await
        };
        let outcome = self.desk.unless_interrupted(self.settings.run_timeout, work).await;
        let status = outcome.map(|status| status.unwrap_or(Status::Aborted));
        let steering = if self.desk.is_top() { self.desk.session.end_steering() } else { Vec::new() };
        let ended = if has_begun { self.end(status.as_ref().ok().copied(), steering) } else { Ok(()) };
        let is_known = has_begun || matches!(status, Ok(Status::Completed));
        let progress = if is_known { self.desk.progress() } else { Progress::default() };
        let usage = if is_known { self.desk.spending().reported } else { Default::default() };
        let (answer, pending) = (self.desk.branch().last_message().cloned(), self.desk.pending());
        self.desk.release().await.and(ended)?;

        let turn = progress.last_reply.as_ref().map(|(_, turn)| turn.clone());
        let mut result = RunResult { pending, usage, ..self.result(status?, progress) };
        if result.status == Status::Completed && !self.stopped.get() {
            self.complete(&mut result, answer, turn.as_deref()).await;
        }
        self.after_run(&result).await?;
        Ok(result)
    }

    /// Fills in an answer that was given before this run was resumed.
    async fn complete(
        &self,
        result: &mut RunResult,
        answer: Option<SharedMessage>,
        turn: Option<&ReplyInfo>,
    ) {
        if let Some(reply) = answer.as_ref().and_then(|message| message.assistant()) {
            result.text.clone_from(&reply.text);
        }
        if let Some(schema) = self.settings.output.as_ref().filter(|_| result.output.is_none()) {
            let writer = self.settings.likely_writer(turn.map_or("", |turn| &turn.model));
            let wraps = writer.is_some_and(Model::wraps_output);
            result.output = self.read_output(schema, &result.text, wraps).await.ok();
        }
    }

    fn has_final_answer(&self) -> Result<bool> {
        let branch = self.desk.branch();
        let last = branch
            .last_message()
            .ok_or_else(|| Error::new(Code::InvalidInput, "an empty context cannot be resumed"))?;
        let progress = self.desk.progress();
        let is_unfinished =
            progress.last_reply.is_some_and(|(_, turn)| turn.finish == FinishReason::Unfinished);
        Ok(progress.phase == Phase::Ended
            && last.assistant().is_some()
            && last.calls().is_empty()
            && !is_unfinished)
    }

    fn terms(&self, scopes: Scopes) -> RunStart {
        let Settings { max_steps, budget, input_id, .. } = &*self.settings;
        RunStart {
            scopes,
            max_steps: *max_steps,
            budget: *budget,
            input_id: input_id.clone(),
            ..RunStart::default()
        }
    }

    async fn begin(&self, mut input: Vec<Message>, scopes: Scopes) -> Result<()> {
        self.label_results(&mut input);
        // The labels are read before the hook, so that it cannot take one off.
        let mut all_scopes = self.desk.branch().scopes();
        input.iter().for_each(|message| all_scopes.add(&message.scopes));
        all_scopes.add(&scopes);
        let (mut input, scopes) = match self.before_run(&input, &all_scopes).await? {
            Some(changed) => (changed, all_scopes),
            None => (input, scopes),
        };
        self.label_results(&mut input);
        if input.is_empty() && self.desk.branch().last_message().is_none() {
            return Err(Error::new(Code::InvalidInput, "input has no message, and neither has the context"));
        }
        self.desk.begin(input, self.terms(scopes))
    }

    /// Closes what was cut short, and keeps what `steer` accepted too late for a step.
    fn end(&self, status: Option<Status>, steering: Vec<Message>) -> Result<()> {
        if status == Some(Status::Paused) {
            let scopes = self.desk.progress().start.scopes.clone();
            for message in steering {
                let message = Message { scopes: scopes.clone(), ..message };
                self.desk.record(EntryKind::Steering(SharedMessage::new(message)));
            }
        } else {
            let was_in_calls = self.desk.cut_work_short();
            if was_in_calls {
                self.end_step();
            }
            self.add_steering(steering)?;
        }
        self.desk.end(status);
        Ok(())
    }

    /// Adds what was steered before a pause, and then `steering`.
    pub(super) fn add_steering(&self, steering: Vec<Message>) -> Result<()> {
        let earlier = self.desk.branch().steering().into_iter().map(|message| Message::clone(&message));
        self.desk.add(earlier.chain(steering).collect(), &self.desk.progress().start.scopes)
    }

    fn result(&self, status: Status, progress: Progress) -> RunResult {
        let reply = progress.last_reply.as_ref();
        let text = reply.and_then(|(message, _)| message.assistant()).map(|reply| reply.text.clone());
        RunResult {
            status,
            text: text.unwrap_or_default(),
            output: self.output.take().filter(|_| status == Status::Completed),
            steps: progress.steps,
            usage: Default::default(),
            finish: reply.map(|(_, turn)| turn.finish),
            pending: Vec::new(),
        }
    }
}
