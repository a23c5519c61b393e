//! One model turn.

use std::rc::Rc;

use super::Agent;
use super::observer::StepObserver;
use super::output::repair_prompt;
use super::settings::check_prices;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::history::{EntryKind, ReplyInfo};
use crate::message::{Message, Role, SharedMessage};
use crate::model::{Answer, Chain, Router};
use crate::scope::Scopes;
use crate::wire::{ChatRequest, ToolChoice};

impl Agent {
    pub(super) async fn ask_model(&self) -> Result<()> {
        let progress = self.desk.progress();
        if self.desk.is_top() {
            self.add_steering(self.desk.session.take_steering())?;
        }
        self.desk.flush().await?;
        let step = progress.steps + 1;
        let plan = self.before_step(step).await?;
        if plan.stop {
            self.stopped.set(true);
            return Ok(());
        }
        let offered = plan.offered();
        let chain = if plan.chain.is_empty() {
            self.settings.roles.for_step(!offered.is_empty())
        } else {
            &plan.chain
        };
        self.offered.replace(offered);
        check_prices(chain, self.desk.has_cost_budget())?;

        let make_request = || plan.request(&self.settings, &self.desk.branch(), &progress.start.scopes);
        let mut request = make_request()?;
        if self.is_due_to_fold(&request) {
            self.fold().await?;
            if self.desk.is_over_budget() {
                return Ok(());
            }
            request = make_request()?;
        }
        let scopes = request.scopes();
        if let Some(first) = Router::cleared(chain, &scopes)?.first() {
            self.desk.emit(&Event::StepStart { step, model: &first.id });
            self.is_in_step.set(true);
        }

        let started = self.desk.host().date();
        let mut may_fold = true;
        let answer = loop {
            match self.valid_answer(chain, request).await {
                Err(error) if error.code == Code::ContextOverflow && may_fold => {
                    self.make_room(error).await?
                }
                answer => break answer?,
            }
            if self.desk.is_over_budget() {
                break None;
            }
            may_fold = false;
            request = make_request()?;
        };
        if let Some(Answer { reply, model, spend }) = answer {
            let call_scopes = reply.message.calls.iter().map(|call| self.tool_scopes(&call.name)).collect();
            let turn =
                ReplyInfo { model: model.id.clone(), spend, finish: reply.finish, started, call_scopes };
            self.record_reply(Message { role: Role::Assistant(reply.message), scopes }, turn);
        }
        Ok(())
    }

    /// Folds after a provider found the request too long. If nothing can be folded, that failure stands.
    async fn make_room(&self, error: Error) -> Result<()> {
        if self.fold().await? {
            let model = error.model.as_deref().unwrap_or_default();
            self.desk.emit(&Event::Retry { error: &error, attempt: 1, model, delay: 0 });
        } else if !self.desk.is_over_budget() {
            return Err(error);
        }
        Ok(())
    }

    /// Asks until the reply fits `output`. An invalid reply and its errors go into the next request, and
    /// never into the history. `None` if the budget runs out on the way.
    async fn valid_answer<'a>(
        &'a self,
        chain: &'a Chain,
        mut request: ChatRequest,
    ) -> Result<Option<Answer<'a>>> {
        self.output.take();
        for attempt in 1.. {
            let Some(answer) = self.chat(chain, &request, StepObserver::new(self)).await? else { break };
            let Some(schema) = self.schema_for(&answer.reply) else { return Ok(Some(answer)) };
            let text = &answer.reply.message.text;
            let problems = match self.read_output(schema, text, answer.model.wraps_output()).await {
                Ok(output) => {
                    self.output.replace(Some(output));
                    return Ok(Some(answer));
                }
                Err(problems) => problems,
            };

            self.desk.record(EntryKind::Spend(Rc::new(answer.spend)));
            let model = &answer.model.id;
            let mut error = Error::new(Code::InvalidOutput, format!("the reply does not fit: {problems}"))
                .prefixed(model);
            error.model = Some(model.clone());
            if attempt >= self.settings.retry.attempts {
                return Err(error);
            }
            self.desk.emit(&Event::Retry { error: &error, attempt, model, delay: 0 });
            if self.desk.is_over_budget() {
                break;
            }
            let invalid = Message { role: Role::Assistant(answer.reply.message), scopes: Scopes::default() };
            request.messages.push(SharedMessage::new(invalid));
            request.messages.push(SharedMessage::new(Message::user(repair_prompt(&problems, schema))));
            request.tool_choice = Some(ToolChoice::None);
        }
        Ok(None)
    }

    /// Tells the reader that the last reply's calls, if it had any, are dealt with.
    pub(super) fn end_step(&self) {
        let progress = self.desk.progress();
        if let Some((_, turn)) = progress.last_reply.filter(|_| self.is_in_step.take()) {
            let (ReplyInfo { model, finish, .. }, usage) = (&*turn, progress.last_step_usage);
            self.desk.emit(&Event::StepEnd { step: progress.steps, model, usage, finish: *finish });
        }
    }

    /// `None` if the budget runs out before a model has answered.
    pub(super) async fn chat<'a>(
        &'a self,
        chain: &'a Chain,
        request: &ChatRequest,
        observer: StepObserver<'_>,
    ) -> Result<Option<Answer<'a>>> {
        self.router().chat(chain, request, &observer, &|| self.desk.is_over_budget()).await
    }

    pub(super) fn router(&self) -> Router<'_> {
        Router { host: self.desk.host(), retry: self.settings.retry, timeouts: self.settings.timeouts }
    }

    fn record_reply(&self, reply: Message, turn: ReplyInfo) {
        let reply = SharedMessage::new(reply);
        self.desk.record(EntryKind::Message(reply.clone(), Some(Rc::new(turn))));
        self.desk.emit(&Event::Message(&reply));
        reply.calls().iter().for_each(|call| self.desk.emit(&Event::ToolCall(call)));
        if reply.calls().is_empty() {
            self.end_step();
        }
    }
}
