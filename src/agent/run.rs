//! A run's start and its end. However it ends, it leaves a context that the next run can use.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::workflow::Workflow;
use super::{Agent, Desk, Session, Settings};
use crate::context::{Body, Claim, Progress};
use crate::error::{Code, Error, Result};
use crate::event::{RunResult, Status};
use crate::field::parse;
use crate::message::Message;
use crate::scope::Scopes;
use crate::tool;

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

    /// Claims the context at once. The rest happens as the future is polled.
    pub fn start(
        self,
        session: &Rc<Session>,
        input: Vec<Message>,
    ) -> Result<LocalBoxFuture<'static, Result<RunResult>>> {
        let claim = Claim::new(&session.context)?;
        Ok(self.run(Desk::new(session.clone()), Some(claim), input, Scopes::default()))
    }

    /// `inherited` are the labels of a child's parent.
    pub(super) fn run(
        self,
        desk: Desk,
        claim: Option<Claim>,
        input: Vec<Message>,
        inherited: Scopes,
    ) -> LocalBoxFuture<'static, Result<RunResult>> {
        match self {
            Self::Agent(settings) => Agent::new(desk, settings).run(claim, input, inherited).boxed_local(),
            Self::Workflow(workflow) => workflow.run(desk, claim, input, inherited).boxed_local(),
        }
    }
}

/// Emits the texts' vectors. Gives `false` if it was aborted.
pub async fn embed(session: Rc<Session>, settings: Settings, texts: Vec<String>) -> Result<bool> {
    let agent = Agent::new(Desk::new(session), Rc::new(settings));
    let Settings { roles, scopes, run_timeout, .. } = &*agent.settings;
    let work = agent.router().embed(&roles.embed, &texts, scopes);
    Ok(agent.desk.unless_interrupted(*run_timeout, work).await?.is_some())
}

impl Agent {
    async fn run(self, claim: Option<Claim>, input: Vec<Message>, inherited: Scopes) -> Result<RunResult> {
        let mut has_begun = false;
        let work = async {
            self.begin(input, inherited).await?;
            has_begun = true;
            self.work().await
        };
        let status = self.desk.unless_interrupted(self.settings.run_timeout, work).await;
        // Nothing is awaited from here to the release, so an abort frees the context before it returns.
        let steering = if self.desk.is_top() { self.desk.session.end_steering() } else { Vec::new() };
        if has_begun {
            self.end(steering)?;
        }
        drop(claim);

        let progress = if has_begun { self.desk.branch().progress() } else { Progress::default() };
        let result = self.result(status?.unwrap_or(Status::Aborted), progress);
        self.after_run(&result).await?;
        Ok(result)
    }

    async fn begin(&self, mut input: Vec<Message>, mut scopes: Scopes) -> Result<()> {
        self.label_results(&mut input);
        scopes.add(&self.settings.scopes);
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
        self.desk.begin(input, scopes, self.settings.max_steps, self.settings.budget)
    }

    /// A tool's scope labels its results, also where they come as input from a history kept elsewhere.
    fn label_results(&self, input: &mut [Message]) {
        let mut calls: Vec<_> = self.desk.branch().open_calls().into_iter().map(|open| open.call).collect();
        for message in input {
            let Some(result) = message.result() else {
                calls = message.calls().to_vec();
                continue;
            };
            let answered = calls.iter().filter(|call| call.answers_to(&result.call_id));
            let tools: Vec<_> =
                answered.filter_map(|call| tool::find(&self.settings.tools, &call.name)).collect();
            tools.iter().for_each(|tool| message.scopes.add(&tool.scopes));
        }
    }

    /// Closes what was cut short, and keeps what `steer` accepted too late for a step.
    fn end(&self, steering: Vec<Message>) -> Result<()> {
        self.close_calls();
        self.desk.add(steering, &self.desk.branch().progress().terms.scopes)?;
        self.desk.record(Body::RunEnd);
        Ok(())
    }

    fn result(&self, status: Status, progress: Progress) -> RunResult {
        let reply = progress.last_reply.as_ref();
        let text = reply.and_then(|(message, _)| message.assistant()).map(|reply| reply.text.clone());
        RunResult {
            status,
            text: text.unwrap_or_default(),
            output: self.output.take().filter(|_| status == Status::Completed),
            steps: progress.steps,
            usage: progress.usage,
            finish: reply.map(|(_, turn)| turn.finish),
        }
    }
}
