//! Where a request is along its chain of models: which is tried next, and after how long.

use super::config::Model;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::host::{Host, Millis};
use crate::wait::sleep;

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

pub struct Route<'a> {
    host: &'a dyn Host,
    retry: Retry,
    /// Those still to try, the current one first.
    candidates: Vec<Candidate<'a>>,
    /// Of the current model's attempts, those that failed and were sent again as they were.
    failed: u64,
    first_failure: Option<Millis>,
    /// The last word of each model that was given up on.
    failures: Vec<Error>,
}

struct Candidate<'a> {
    model: &'a Model,
    /// Among the models that the route began with.
    position: usize,
    attempts: u64,
    is_postponed: bool,
}

impl<'a> Route<'a> {
    pub fn new(host: &'a dyn Host, retry: Retry, models: &[&'a Model]) -> Self {
        let to_candidate =
            |(position, &model)| Candidate { model, position, attempts: 0, is_postponed: false };
        let candidates = models.iter().enumerate().map(to_candidate).collect();
        Self { host, retry, candidates, failed: 0, first_failure: None, failures: Vec::new() }
    }

    /// Puts the first model that `is_wanted` first, and those before it last. Call it before anything else.
    pub fn begin_with(&mut self, is_wanted: &dyn Fn(&Model) -> bool) {
        let Some(first) = self.models().position(is_wanted) else { return };
        for _ in 0..first {
            let passed = self.candidates.remove(0);
            self.candidates.push(passed);
        }
        self.candidates.iter_mut().enumerate().for_each(|(position, it)| it.position = position);
    }

    pub fn models(&self) -> impl Iterator<Item = &'a Model> {
        self.candidates.iter().map(|candidate| candidate.model)
    }

    /// The current model, with its position among those that the route began with.
    pub fn current(&self) -> Result<(&'a Model, usize)> {
        self.candidates
            .first()
            .map(|candidate| (candidate.model, candidate.position))
            .ok_or_else(|| summarize(&self.failures))
    }

    /// Gives the current model all of its attempts again.
    pub fn reset_attempts(&mut self) {
        self.failed = 0;
        self.first_failure = None;
    }

    /// Moves the current model behind all others. It does so once, and returns whether it did.
    pub fn postpone(&mut self) -> bool {
        if self.candidates.len() < 2
            || self.candidates.first().is_some_and(|candidate| candidate.is_postponed)
        {
            return false;
        }
        let candidate = self.candidates.remove(0);
        self.candidates.push(Candidate { is_postponed: true, ..candidate });
        self.reset_attempts();
        true
    }

    /// Counts an attempt that was refused. A reshaped one follows, which is not a retry of the same.
    pub fn note_refusal(&mut self, error: Error, announce: &dyn Fn(Event)) {
        if let Some(candidate) = self.candidates.first_mut() {
            announce(candidate.note_failure(error, 0));
        }
    }

    /// Waits until the next attempt may start, on this model or the next. Fails if there is none.
    pub async fn recover(
        &mut self,
        error: Error,
        delay: Option<Millis>,
        announce: &dyn Fn(Event),
    ) -> Result<()> {
        let Some(candidate) = self.candidates.first_mut() else { return Err(error) };
        let event = candidate.note_failure(error.clone(), delay.unwrap_or_default());
        if delay.is_some() {
            self.failed += 1;
        } else {
            self.failures.push(error.with_model(self.candidates.remove(0).model.id()));
            self.reset_attempts();
            self.current()?;
        }
        announce(event);
        sleep(self.host, delay.unwrap_or_default()).await;
        Ok(())
    }

    /// The wait before the same request may be sent again. `None` if it should not be.
    pub fn delay(&mut self, error: &Error) -> Option<Millis> {
        let Self { host, retry, .. } = *self;
        if !error.is_retryable() || self.failed + 1 >= retry.attempts {
            return None;
        }
        let longest = retry.longest.unwrap_or(DEFAULT_LONGEST_DELAY.max(retry.initial));
        let doubled = retry.initial.saturating_mul(1 << self.failed.min(32)).min(longest);
        // Up to a quarter less, so that runs that failed together do not return together.
        let backoff = doubled - host.random() % (doubled / 4 + 1);
        let delay = error.retry_after_ms().unwrap_or(backoff);
        let elapsed = host.now() - *self.first_failure.get_or_insert(host.now());
        (elapsed.saturating_add(delay) <= retry.window).then_some(delay)
    }
}

impl Candidate<'_> {
    fn note_failure(&mut self, error: Error, delay_ms: Millis) -> Event {
        self.attempts += 1;
        let model = self.model.id();
        Event::Retry {
            error: error.with_model(model),
            attempt: self.attempts,
            model: model.to_owned(),
            delay_ms,
        }
    }
}

/// One error that tells what each model said. Its code is the last one's, unless a model found the request
/// too long, which folding can cure.
fn summarize(failures: &[Error]) -> Error {
    let overflow = failures.iter().find(|error| error.code() == Code::ContextOverflow);
    let Some(error) = overflow.or(failures.last()).cloned() else {
        return no_model();
    };
    if failures.len() == 1 {
        return error;
    }
    let lines: Vec<_> = failures.iter().map(|error| format!("- {error} ({})", error.code())).collect();
    error.with_message(format!("every model failed:\n{}", lines.join("\n")))
}

pub fn no_model() -> Error {
    Error::new(Code::Internal, "a request had no model to go to")
}
