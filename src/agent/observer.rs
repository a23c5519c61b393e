//! Follows the attempts at one reply. However the work on it ends, what they used is reported and recorded.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{Context, Poll};

use async_trait::async_trait;

use super::background::BackgroundRequest;
use super::config::AgentConfig;
use super::deltas::{DeltaEmitter, ReservedCallIds, ShownText, TextTarget};
use super::transform::Transform;
use crate::error::{Error, Result};
use crate::event::{Event, Trace};
use crate::history::{BackgroundReply, EntryKind, ProviderReport, ReplyInfo};
use crate::host::Millis;
use crate::message::{Assistant, FinishReason, Message, ResponseInfo, Role, SharedMessage, Source};
use crate::model::{Chain, Model, ModelReply, Observer};
use crate::run::{LaneRun, check_metering, finish_metering, report_usage};
use crate::scope::Scopes;
use crate::usage::Spend;
use crate::wait::race;
use crate::wire::{ChatRequest, Listener, Reply};

/// What a request is for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// A step's reply, which has these sources.
    Reply(&'a [Source]),
    /// A fold's summary, of which the reader is shown nothing.
    Summary,
}

pub struct StepObserver<'a> {
    run: &'a LaneRun,
    config: &'a AgentConfig,
    purpose: Purpose<'a>,
    /// Those of the request.
    scopes: Scopes,
    /// Until it is discarded or accepted.
    attempt: RefCell<Option<Attempt>>,
    /// What the provider reported for that attempt.
    spend: Cell<Option<Spend>>,
}

struct Attempt {
    model: String,
    started: Millis,
    shown: Rc<ShownText>,
    transform: Option<Transform>,
    background: Option<Rc<BackgroundRequest>>,
    /// The labels of all that its reply may be made from.
    possible_scopes: Scopes,
    _ids: Rc<ReservedCallIds>,
}

impl<'a> StepObserver<'a> {
    pub fn new(run: &'a LaneRun, config: &'a AgentConfig, scopes: Scopes, purpose: Purpose<'a>) -> Self {
        Self { run, config, purpose, scopes, attempt: RefCell::default(), spend: Cell::default() }
    }

    /// Gives the reply as the hooks leave it, for the caller to accept or discard. `None` if the run must stop first.
    pub async fn ask<'m>(&self, chain: &'m Chain, request: &ChatRequest) -> Result<Option<ModelReply<'m>>>
    where
        'a: 'm,
    {
        let chat = self.config.router(self.run.host()).chat(chain, request, self);
        let failure = poll_fn(|task| match self.poll_transform(task) {
            Poll::Ready(Err(error)) => Poll::Ready(error),
            _ => Poll::Pending,
        });
        let Some(mut answer) = race(chat, failure).await?? else { return Ok(None) };
        self.spend.set(Some(answer.spend));
        // A reply that was picked up again answers the request as it was then.
        if let Some(begun) = self.background_reply() {
            answer.reply.scopes.add(&begun.scopes);
        }
        // The model's slot is free by now, so a hook can ask the same model for its verdict.
        if let Some(shown) = self.end_transform_input() {
            poll_fn(|task| self.poll_transform(task)).await?;
            answer.replace_text(shown.take());
        }
        self.run.trace(|has_content| {
            let to_message =
                || SharedMessage::new(Message::new(Role::Assistant(answer.reply.message.clone())));
            let Reply { finish, response, .. } = &answer.reply;
            Trace::RequestEnd {
                finish: Ok(*finish),
                response: response.clone(),
                message: has_content.then(to_message),
            }
        });
        Ok(Some(answer))
    }

    /// The caller records the reply with its usage, and awaits nothing before that.
    pub fn accept(&self) {
        self.attempt.take();
        self.spend.take();
    }

    /// The attempt leaves nothing in the history but its usage.
    pub fn discard(&self) {
        self.attempt.take();
        if let Some(spend) = self.spend.take() {
            self.run.record(EntryKind::Spend(Rc::new(spend)));
        }
    }

    fn poll_transform(&self, task: &mut Context) -> Poll<Result<()>> {
        match &mut *self.attempt.borrow_mut() {
            Some(Attempt { transform: Some(transform), shown, .. }) => transform.poll(shown, task),
            _ => Poll::Ready(Ok(())),
        }
    }

    fn end_transform_input(&self) -> Option<Rc<ShownText>> {
        let attempt = self.attempt.borrow();
        let Attempt { transform, shown, .. } = attempt.as_ref()?;
        transform.as_ref()?.input().close();
        Some(shown.clone())
    }

    fn background_reply(&self) -> Option<Rc<BackgroundReply>> {
        self.attempt.borrow().as_ref()?.background.as_ref()?.begun_reply()
    }

    fn is_shown(&self) -> bool {
        matches!(self.purpose, Purpose::Reply(_))
    }

    /// A child keeps none, since a resumed one would give only the rest of its answer as its result.
    fn keeps_partial(&self) -> bool {
        self.config.keeps_partial && self.run.is_top() && self.is_shown()
    }

    fn record_partial(&self, Attempt { model, started, shown, possible_scopes, .. }: Attempt) {
        let reply = Assistant::saying(shown.take());
        if reply.is_empty() {
            return;
        }
        let spend = self.spend.take().unwrap_or(Spend { is_estimate: true, ..Spend::default() });
        let (finish, call_scopes, provider) = (FinishReason::Other, Vec::new(), ProviderReport::default());
        let info = ReplyInfo { model, spend, finish, is_partial: true, started, call_scopes, provider };
        let sources = if let Purpose::Reply(sources) = self.purpose { sources.to_vec() } else { Vec::new() };
        self.run
            .record_reply(Message { role: Role::Assistant(reply), scopes: possible_scopes, sources }, info);
    }
}

impl Drop for StepObserver<'_> {
    fn drop(&mut self) {
        if let Some(attempt) =
            self.attempt.take().filter(|_| self.keeps_partial() && self.run.state().is_aborted())
        {
            self.record_partial(attempt);
        }
        self.discard();
    }
}

#[async_trait(?Send)]
impl Observer for StepObserver<'_> {
    async fn prepare(&self) -> Result<()> {
        finish_metering(self.run).await
    }

    fn must_stop(&self) -> bool {
        self.run.is_over_budget() || check_metering(self.run).is_err()
    }

    fn resume_id(&self, model: &Model, request: &ChatRequest) -> Option<String> {
        Some(BackgroundRequest::new(self.run, model, request)?.begun_reply()?.id.clone())
    }

    fn begin(&self, model: &Model, request: &ChatRequest, fitted: &ChatRequest) -> Box<dyn Listener> {
        let Self { run, config, .. } = *self;
        run.trace(|has_content| Trace::RequestStart {
            model: model.identity(),
            messages: has_content.then(|| fitted.messages.clone()),
        });
        let background = BackgroundRequest::new(run, model, request).map(Rc::new);
        // Text is shown before it is known which of the provider's tools it came from.
        let mut possible_scopes = self.scopes.clone();
        possible_scopes.add(&request.run_scopes);
        fitted.provider_tools.iter().for_each(|tool| possible_scopes.add(&tool.scopes));
        if let Some(begun) = background.as_ref().and_then(|request| request.begun_reply()) {
            possible_scopes.add(&begun.scopes);
            possible_scopes.add(&model.provider_tool_scopes());
        }
        let transform = if self.is_shown() { Transform::start(config, &possible_scopes) } else { None };
        let shown = ShownText::new(run, config, model, transform.is_some() || self.keeps_partial());
        let target = match &transform {
            Some(transform) => TextTarget::Transform(transform.input().clone()),
            None if self.is_shown() => TextTarget::Reader(shown.clone()),
            None => TextTarget::Nowhere,
        };
        let (ids, started) = (ReservedCallIds::new(run), run.host().date());
        let emitter =
            DeltaEmitter::new(run, model, target, config.has_partials, ids.clone(), background.clone());
        self.attempt.replace(Some(Attempt {
            model: model.id().to_owned(),
            started,
            shown,
            transform,
            background,
            possible_scopes,
            _ids: ids,
        }));
        Box::new(emitter)
    }

    fn charge(&self, spend: Spend) {
        self.spend.set(Some(spend));
        self.run.trace(|_| Trace::Usage(spend.usage));
        if let Some(attempt) = &*self.attempt.borrow() {
            let resume_id = self.background_reply().map(|begun| begun.id.clone());
            report_usage(self.run, &attempt.model, spend.usage, &self.scopes, resume_id.as_deref());
        }
    }

    fn fail(&self, error: &Error) {
        let response = ResponseInfo::default();
        self.run.trace(|_| Trace::RequestEnd { finish: Err(error.clone()), response, message: None });
        let background = self.attempt.borrow_mut().as_mut().and_then(|attempt| attempt.background.take());
        self.discard();
        if let Some(request) = background {
            request.note_failure(error);
        }
    }

    fn retry(&self, event: Event) {
        if self.is_shown() {
            self.run.emit(event);
        }
    }
}
