//! A run's start and its end. However it ends, it leaves a context that the next run can use.

use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use super::{Agent, Session, Settings};
use crate::context::{Body, Claim, Terms};
use crate::error::{Code, Error, Result};
use crate::event::{RunResult, Status};
use crate::host::Millis;
use crate::json;
use crate::message::Message;
use crate::scope::Scopes;
use crate::time::{deadline, has_passed};

/// Claims the context at once. The rest happens as the future is polled.
pub fn start(
    session: &Rc<Session>,
    settings: Settings,
    input: Vec<Message>,
) -> Result<impl Future<Output = Result<RunResult>> + use<>> {
    let claim = Claim::new(&session.context)?;
    let agent = Agent::new(session.clone(), settings);
    Ok(async move { agent.run(claim, input).await })
}

/// Emits the texts' vectors. Gives `false` if it was aborted.
pub async fn embed(session: Rc<Session>, settings: Settings, texts: Vec<String>) -> Result<bool> {
    let agent = Agent::new(session, settings);
    let Settings { roles, scopes, run_timeout, .. } = &agent.settings;
    let work = agent.router().embed(&roles.embed, &texts, scopes);
    Ok(agent.unless_interrupted(deadline(&*agent.session.host, *run_timeout), work).await?.is_some())
}

impl Agent {
    async fn run(&self, claim: Claim, input: Vec<Message>) -> Result<RunResult> {
        let deadline = deadline(&*self.session.host, self.settings.run_timeout);
        let mut has_begun = false;
        let work = async {
            self.begin(input).await?;
            has_begun = true;
            self.work().await
        };
        let status = self.unless_interrupted(deadline, work).await;
        // Nothing is awaited from here to the release, so an abort frees the context before it returns.
        let steering = self.session.end_steering();
        if has_begun {
            self.end(steering)?;
        }
        drop(claim);

        let result = self.result(status?.unwrap_or(Status::Aborted), has_begun);
        self.after_run(&result).await?;
        Ok(result)
    }

    async fn begin(&self, input: Vec<Message>) -> Result<()> {
        // The labels are read before the hook, so that it cannot take one off.
        let mut scopes = self.settings.scopes.clone();
        let mut all_scopes = self.branch().scopes();
        input.iter().for_each(|message| all_scopes.add(&message.scopes));
        all_scopes.add(&scopes);
        let input = match self.before_run(&input, &all_scopes).await? {
            Some(changed) => {
                scopes = all_scopes;
                changed
            }
            None => input,
        };
        if input.is_empty() && self.branch().last_message().is_none() {
            return Err(Error::new(Code::InvalidInput, "input has no message, and neither has the context"));
        }
        self.add_input(input, &scopes)?;
        // Calls that came as input were not this run's model's, so they are not run.
        self.session.context.borrow_mut().close_calls(&*self.session.host);
        let Settings { max_steps, budget, .. } = self.settings;
        self.record(Body::RunStart(Rc::new(Terms { scopes, max_steps, budget })));
        Ok(())
    }

    pub(super) fn add_input(&self, mut messages: Vec<Message>, scopes: &Scopes) -> Result<()> {
        messages.iter_mut().for_each(|message| message.scopes.add(scopes));
        self.session.context.borrow_mut().append(messages, &*self.session.host)
    }

    /// Closes what was cut short, and keeps what `steer` accepted too late for a step.
    fn end(&self, steering: Vec<Message>) -> Result<()> {
        self.close_calls();
        self.add_input(steering, &self.branch().progress().terms.scopes)?;
        self.record(Body::RunEnd);
        Ok(())
    }

    fn result(&self, status: Status, has_begun: bool) -> RunResult {
        let progress = if has_begun { self.branch().progress() } else { Default::default() };
        let reply = progress.last_reply.as_ref();
        RunResult {
            status,
            text: reply
                .and_then(|(message, _)| message.assistant())
                .map(|it| it.text.clone())
                .unwrap_or_default(),
            output: self.output.take().filter(|_| status == Status::Completed).map(json::encode),
            steps: progress.steps,
            usage: progress.usage,
            finish: reply.map(|(_, turn)| turn.finish),
        }
    }

    /// `None` on an abort. An abort or the deadline drops `work`, which cancels all that it had started.
    async fn unless_interrupted<T>(
        &self,
        deadline: Millis,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let mut work = pin!(work);
        poll_fn(|task| {
            if self.session.is_aborted() {
                return Poll::Ready(Ok(None));
            }
            match work.as_mut().poll(task) {
                Poll::Pending if has_passed(&*self.session.host, deadline) => {
                    let message =
                        format!("the run took over {} ms (timeouts.runMs)", self.settings.run_timeout);
                    Poll::Ready(Err(Error::new(Code::Timeout, message)))
                }
                poll => poll.map_ok(Some),
            }
        })
        .await
    }
}
