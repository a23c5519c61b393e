//! A run, as its driver holds it.
//!
//! The driver makes every promise that the run waits for, so it knows when to poll and needs no waker. It
//! is lent for each call and never kept: JavaScript can then collect a run that workerd has dropped.

use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use futures::future::LocalBoxFuture;
use futures::{FutureExt, TryFutureExt};
use wasm_bindgen::prelude::*;

use super::CoreContext;
use super::define::read_registry;
use super::host::{Driver, JsHost, read_thrown};
use crate::agent::{self, Session, Settings};
use crate::error::{Code, Result};
use crate::field::{Field, parse};
use crate::json;
use crate::message::Message;

#[wasm_bindgen]
pub struct CoreRun {
    host: Rc<JsHost>,
    session: Rc<Session>,
    /// Gives the result as JSON. `None` once the run has ended.
    future: Option<LocalBoxFuture<'static, Result<String>>>,
}

#[wasm_bindgen]
impl CoreRun {
    /// The arguments are those of [`agent::launch`].
    pub fn start(context: &CoreContext, options: &str, how: &str) -> Result<Self> {
        let mut run = Self::idle(context);
        run.future = Some(agent::launch(&run.session, options, how)?.map_ok(json::encode).boxed_local());
        Ok(run)
    }

    pub fn save(context: &CoreContext, store: &str) -> Result<Self> {
        let mut run = Self::idle(context);
        let session = run.session.clone();
        session.claim(parse(store, "store", Code::Store)?.root())?;
        run.future = Some(async move { session.save().await.map(|()| json::encode(true)) }.boxed_local());
        Ok(run)
    }

    /// Its events hold the vectors, and its result is `false` if it was aborted.
    pub fn embed(options: &str, texts: &str) -> Result<Self> {
        let settings = Settings::parse(options)?;
        let document = parse(texts, "texts", Code::InvalidInput)?;
        let field = Field::new(document.root(), "texts", Code::InvalidInput);
        if !field.is_set() {
            return Err(field.expected("an array"));
        }
        let texts = field.list(|text| text.name().and_then(|_| text.text()))?;
        let mut run = Self::idle(&CoreContext::new());
        run.future =
            Some(agent::embed(run.session.clone(), settings, texts).map_ok(json::encode).boxed_local());
        Ok(run)
    }

    #[wasm_bindgen(js_name = warmUp)]
    pub fn warm_up(models: &str) -> Result<Self> {
        let registry = read_registry(models)?;
        let mut run = Self::idle(&CoreContext::new());
        let host = run.host.clone();
        run.future = Some(async move { registry.warm_up(&*host).await }.boxed_local());
        Ok(run)
    }

    fn idle(context: &CoreContext) -> Self {
        let host = Rc::new(JsHost::default());
        Self { session: Session::new(host.clone(), context.0.clone()), host, future: None }
    }

    /// Advances the run, and gives the events of that.
    pub fn poll(&mut self, driver: Driver, now: f64) -> String {
        let Some(future) = &mut self.future else { return String::new() };
        self.host.enter(driver, now);
        if let Poll::Ready(outcome) = future.poll_unpin(&mut Context::from_waker(Waker::noop())) {
            self.future = None;
            self.host.emit_last(&outcome);
        }
        self.host.leave()
    }

    /// Gives the events of a stream's chunk, or else leaves them to a poll, which must follow at once.
    pub fn feed(&self, task: u32, chunk: Vec<u8>, now: f64) -> Option<String> {
        self.host.feed(task, chunk, now)
    }

    /// Ends a stream, with what it threw if it failed.
    pub fn close(&self, task: u32, thrown: Option<String>) {
        self.host.deliver(task, thrown.map(|thrown| Err(read_thrown(&thrown))));
    }

    pub fn abort(&self) {
        self.session.abort();
    }

    pub fn steer(&self, input: &str) -> Result<bool> {
        let document = parse(input, "input", Code::InvalidInput)?;
        Ok(self.session.steer(Message::read_user(&Field::new(document.root(), "input", Code::InvalidInput))?))
    }
}
