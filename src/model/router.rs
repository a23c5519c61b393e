//! Takes a request along a chain of models: past those not cleared for it, and past those that fail.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;

use super::config::{Backend, Model};
use super::reshape::Reshaper;
use super::route::{Retry, Route, no_model};
use super::timer::{ReplyTimer, Timeouts};
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::host::Host;
use crate::message::Source;
use crate::scope::Scopes;
use crate::usage::{Spend, Usage};
use crate::wire::{ChatRequest, Draft, FittedRequest, Listener, Reply, with_new_text};

pub struct ModelReply<'a> {
    pub reply: Reply,
    pub model: &'a Model,
    pub spend: Spend,
}

impl ModelReply<'_> {
    /// Nothing of the old text stays in the native data, or in the passages that it cites.
    pub fn replace_text(&mut self, text: String) {
        let Reply { message, sources, textless_native, .. } = &mut self.reply;
        if message.text == text {
            return;
        }
        message.native = message.native.take().and_then(|mut native| {
            native.data = match self.model.backend {
                Backend::Http(_) => with_new_text(&native.data, &text),
                Backend::Custom(_) => textless_native.take()?,
            };
            Some(native)
        });
        message.text = text;
        sources.retain_mut(|source| {
            source.text = None;
            *source != Source::default()
        });
    }
}

/// Follows the attempts at one request.
#[async_trait(?Send)]
pub trait Observer {
    /// Is awaited before each attempt. An error ends the request.
    async fn prepare(&self) -> Result<()>;

    /// Whether no further attempt may start.
    fn must_stop(&self) -> bool;

    /// The id of the reply that `model` has already begun for `request`, if it has.
    fn resume_id(&self, model: &Model, request: &ChatRequest) -> Option<String>;

    /// An attempt at `request` is about to start, as `fitted`. Gives the listener to what it streams.
    fn begin(&self, model: &Model, request: &ChatRequest, fitted: &ChatRequest) -> Box<dyn Listener>;

    /// An attempt is over, or was dropped, and the provider had reported this for it.
    fn charge(&self, spend: Spend);

    /// An attempt has failed.
    fn fail(&self, error: &Error);

    /// An attempt failed, and another follows. All that it streamed is void.
    fn retry(&self, event: Event);
}

#[derive(Clone, Copy)]
pub struct Router<'a> {
    pub host: &'a Rc<dyn Host>,
    pub retry: Retry,
    pub timeouts: Timeouts,
}

impl<'a> Router<'a> {
    /// The models of `chain` that may see data with these labels. There is at least one.
    pub fn cleared(chain: &'a [Rc<Model>], scopes: &Scopes) -> Result<Vec<&'a Model>> {
        let mut cleared = Vec::new();
        let mut reasons = Vec::new();
        for model in chain {
            match model.check_clearance(scopes) {
                Ok(()) => cleared.push(&**model),
                Err(error) => reasons.push(error.message().to_owned()),
            }
        }
        if cleared.is_empty() {
            let message =
                format!("no model is cleared for this data, so nothing was sent: {}", reasons.join("; "));
            return Err(Error::new(Code::ScopeViolation, message));
        }
        Ok(cleared)
    }

    /// The model that [`Router::chat`] will try first, unless one has begun a reply. `scopes` are those of `request`.
    pub fn first_choice(
        self,
        chain: &'a [Rc<Model>],
        request: &ChatRequest,
        scopes: &Scopes,
    ) -> Result<&'a Model> {
        let models = Self::cleared(chain, scopes)?;
        let takes_all =
            |model: &&&Model| !Reshaper::new(model, request, &**self.host).fitted().drops_content();
        // Only a file can be dropped, so without one there is nothing to fit.
        let whole =
            if models.len() > 1 && request.has_files() { models.iter().find(takes_all) } else { None };
        whole.or(models.first()).copied().ok_or_else(no_model)
    }

    /// `None` if the observer stops it, as when failed attempts or other requests have spent the budget.
    pub async fn chat(
        self,
        chain: &'a [Rc<Model>],
        request: &ChatRequest,
        observer: &dyn Observer,
    ) -> Result<Option<ModelReply<'a>>> {
        let host = &**self.host;
        let mut route = self.route(chain, &request.scopes())?;
        route.begin_with(&|model| observer.resume_id(model, request).is_some());
        let mut reshapers: Vec<_> = route.models().map(|model| Reshaper::new(model, request, host)).collect();
        loop {
            let (model, position) = route.current()?;
            let reshaper = reshapers.get_mut(position).ok_or_else(no_model)?;
            let fitted = reshaper.fitted();
            // A later model may take all of it.
            if fitted.drops_content() && observer.resume_id(model, request).is_none() && route.postpone() {
                continue;
            }
            observer.prepare().await?;
            let draft = Rc::new(RefCell::new(Draft::new(observer.begin(model, request, &fitted.request))));
            let charge = Charge { model, draft: &draft, observer };
            let attempt = async {
                // Asked at the last moment, since an attempt may have waited long for its slot.
                if observer.must_stop() {
                    None
                } else {
                    Some(self.attempt(model, &fitted, observer.resume_id(model, request), &draft).await)
                }
            };
            let Some(outcome) = model.limits().admit(host, attempt).await else { return Ok(None) };
            let reported = charge.reported();
            drop(charge);
            let is_transformed = draft.borrow().is_text_transformed();
            let outcome = outcome.map_err(|error| if is_transformed { without_reply(error) } else { error });
            outcome.as_ref().err().into_iter().for_each(|error| observer.fail(error));
            let error = match outcome {
                Ok(reply) => {
                    reshaper.remember(host);
                    let spend =
                        reported.unwrap_or_else(|| model.priced(estimate(&fitted.request, &reply), true));
                    return Ok(Some(ModelReply { reply, model, spend }));
                }
                Err(_) if observer.must_stop() => return Ok(None),
                Err(error) => error,
            };
            let (delay, announce) = (route.delay(&error), &|event| observer.retry(event));
            if reshaper.reshape(&fitted, &error, delay.is_some()) {
                route.note_refusal(error, announce);
            } else {
                route.recover(error, delay, announce).await?;
            }
        }
    }

    async fn attempt(
        self,
        model: &Model,
        request: &FittedRequest,
        resume_id: Option<String>,
        draft: &Rc<RefCell<Draft>>,
    ) -> Result<Reply> {
        let timer = ReplyTimer::start(self.host, self.timeouts);
        let (issuer, native) = match &model.backend {
            Backend::Http(model) => {
                (&model.endpoint().issuer, model.chat(request, resume_id, draft, &timer).await?)
            }
            Backend::Custom(model) => (&model.issuer, model.chat(request, draft, &timer).await?),
        };
        Ok(draft.borrow_mut().finish(issuer, native))
    }

    /// Every request leaves through a route, and a route holds only models that are cleared for it.
    pub(super) fn route(self, chain: &'a [Rc<Model>], scopes: &Scopes) -> Result<Route<'a>> {
        Ok(Route::new(&**self.host, self.retry, &Self::cleared(chain, scopes)?))
    }
}

/// Passes an attempt's usage on when it is dropped, since an attempt that an abort cuts is paid for too.
struct Charge<'a> {
    model: &'a Model,
    draft: &'a RefCell<Draft>,
    observer: &'a dyn Observer,
}

impl Charge<'_> {
    fn reported(&self) -> Option<Spend> {
        self.draft.borrow().usage.map(|usage| self.model.priced(usage, false))
    }
}

impl Drop for Charge<'_> {
    fn drop(&mut self) {
        self.reported().into_iter().for_each(|spend| self.observer.charge(spend));
    }
}

/// An error about a reply that cannot be read quotes it, and no hook has passed over that text.
fn without_reply(error: Error) -> Error {
    if error.code() != Code::InvalidResponse {
        return error;
    }
    error.with_message(
        "the reply is not in this protocol; check baseURL. With transformText it is not quoted".to_owned(),
    )
}

fn estimate(request: &ChatRequest, reply: &Reply) -> Usage {
    Usage { input: request.estimate_tokens(), output: reply.message.estimate_tokens(), ..Usage::default() }
}
