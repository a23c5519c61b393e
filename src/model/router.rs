//! Takes a request along a chain of models: past those not cleared for it, and past those that fail.

use std::cell::RefCell;
use std::rc::Rc;

use super::config::{Model, Transport};
use super::timer::{ReplyTimer, Timeouts};
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::host::{Host, Millis};
use crate::scope::Scopes;
use crate::usage::{Spend, Usage};
use crate::wait::sleep;
use crate::wire::{ChatRequest, Draft, Listener, Reply};

const DEFAULT_LONGEST_DELAY: Millis = 8_000;

#[derive(Clone, Copy)]
pub struct Retry {
    /// For each model, the first included.
    pub attempts: u64,
    pub initial: Millis,
    /// Unless it is set, it is never below `initial`.
    pub longest: Option<Millis>,
    /// No attempt of a model starts later than this after its first failure.
    pub window: Millis,
}

impl Default for Retry {
    fn default() -> Self {
        Self { attempts: 3, initial: 500, longest: None, window: 60_000 }
    }
}

pub struct ModelReply<'a> {
    pub reply: Reply,
    pub model: &'a Model,
    pub spend: Spend,
}

/// Follows the attempts at one request.
pub trait Observer {
    /// Whether no further attempt may start.
    fn is_over_budget(&self) -> bool;

    /// An attempt is about to start. Gives the listener to what it streams.
    fn begin(&self, model: &Model, request: &ChatRequest) -> Box<dyn Listener>;

    /// An attempt has ended, with the usage that the provider reported for it.
    fn end(&self, outcome: &Result<Reply>, reported: Option<Spend>);

    /// An attempt failed, and another follows. All that it streamed is void.
    fn retry(&self, event: Event);
}

#[derive(Clone, Copy)]
pub struct Router<'a> {
    pub host: &'a Rc<dyn Host>,
    pub retry: Retry,
    pub timeouts: Timeouts,
}

/// Where a request is along its chain.
pub(super) struct Route<'a> {
    router: Router<'a>,
    /// Those still to try, the current one first.
    models: Vec<&'a Model>,
    attempt: u64,
    first_failure: Option<Millis>,
    /// The last word of each model that was given up on.
    failures: Vec<Error>,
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

    /// `None` if the budget is spent before an attempt starts, by failed attempts or by others that share it.
    pub async fn chat(
        self,
        chain: &'a [Rc<Model>],
        request: &ChatRequest,
        observer: &dyn Observer,
    ) -> Result<Option<ModelReply<'a>>> {
        let mut route = self.route(chain, &request.scopes())?;
        loop {
            let model = route.model()?;
            let draft = Rc::new(RefCell::new(Draft::new(observer.begin(model, request))));
            let attempt = async {
                // Asked at the last moment, since an attempt may have waited long for its slot.
                if observer.is_over_budget() {
                    None
                } else {
                    Some(self.attempt(model, request, &draft).await)
                }
            };
            let Some(outcome) = model.limits().admit(&**self.host, attempt).await else { return Ok(None) };
            let reported = draft.borrow().usage.map(|usage| model.priced(usage, false));
            observer.end(&outcome, reported);
            match outcome {
                Ok(reply) => {
                    let spend = reported.unwrap_or_else(|| model.priced(estimate(request, &reply), true));
                    return Ok(Some(ModelReply { reply, model, spend }));
                }
                Err(_) if observer.is_over_budget() => return Ok(None),
                Err(error) => route.recover(error, &|event| observer.retry(event)).await?,
            }
        }
    }

    async fn attempt(
        self,
        model: &Model,
        request: &ChatRequest,
        draft: &Rc<RefCell<Draft>>,
    ) -> Result<Reply> {
        let timer = ReplyTimer::start(self.host, self.timeouts);
        let (issuer, native) = match &model.transport {
            Transport::Http(model) => (&model.endpoint().issuer, model.chat(request, draft, &timer).await?),
            Transport::Custom(model) => (&model.issuer, model.chat(request, draft, &timer).await?),
        };
        Ok(draft.borrow_mut().finish(issuer, native))
    }

    /// Every request leaves through a route, and a route holds only models that are cleared for it.
    pub(super) fn route(self, chain: &'a [Rc<Model>], scopes: &Scopes) -> Result<Route<'a>> {
        let models = Self::cleared(chain, scopes)?;
        Ok(Route { router: self, models, attempt: 1, first_failure: None, failures: Vec::new() })
    }
}

impl<'a> Route<'a> {
    pub fn model(&self) -> Result<&'a Model> {
        self.models.first().copied().ok_or_else(|| summarize(&self.failures))
    }

    /// Gives the current model all of its attempts again.
    pub fn reset_attempts(&mut self) {
        self.attempt = 1;
        self.first_failure = None;
    }

    /// Waits until the next attempt may start, on this model or the next. Fails if there is none.
    pub async fn recover(&mut self, error: Error, announce: &dyn Fn(Event)) -> Result<()> {
        let (model, attempt) = (self.model()?, self.attempt);
        let error = error.with_model(model.id());
        let delay = self.delay(&error);
        if delay.is_some() {
            self.attempt += 1;
        } else {
            self.failures.push(error.clone());
            self.models.remove(0);
            self.reset_attempts();
            self.model()?;
        }
        let delay_ms = delay.unwrap_or_default();
        announce(Event::Retry { error, attempt, model: model.id().to_owned(), delay_ms });
        sleep(&**self.router.host, delay_ms).await;
        Ok(())
    }

    /// `None` if this model should not be tried again.
    fn delay(&mut self, error: &Error) -> Option<Millis> {
        let Router { host, retry, .. } = self.router;
        if !error.is_retryable() || self.attempt >= retry.attempts {
            return None;
        }
        let longest = retry.longest.unwrap_or(DEFAULT_LONGEST_DELAY.max(retry.initial));
        let doubled = retry.initial.saturating_mul(1 << (self.attempt - 1).min(32)).min(longest);
        // Up to a quarter less, so that runs that failed together do not return together.
        let backoff = doubled - host.random() % (doubled / 4 + 1);
        let delay = error.retry_after_ms().unwrap_or(backoff);
        let elapsed = host.now() - *self.first_failure.get_or_insert(host.now());
        (elapsed.saturating_add(delay) <= retry.window).then_some(delay)
    }
}

fn estimate(request: &ChatRequest, reply: &Reply) -> Usage {
    Usage { input: request.estimate_tokens(), output: reply.message.estimate_tokens(), ..Usage::default() }
}

/// One error that tells what each model said. Its code is the last one's, unless a model found the request
/// too long, which folding can cure.
fn summarize(failures: &[Error]) -> Error {
    let overflow = failures.iter().find(|error| error.code() == Code::ContextOverflow);
    let Some(error) = overflow.or(failures.last()).cloned() else {
        return Error::new(Code::Internal, "a request had no model to go to");
    };
    if failures.len() == 1 {
        return error;
    }
    let lines: Vec<_> = failures.iter().map(|error| format!("- {error} ({})", error.code())).collect();
    error.with_message(format!("every model failed:\n{}", lines.join("\n")))
}
