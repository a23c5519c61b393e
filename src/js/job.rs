//! Work that JavaScript starts and polls: a run, a save, an embedding or a warm-up.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde::Deserialize;

use super::batch::Batch;
use super::model_choice::read_registry;
use super::program::{read_config, read_program};
use super::store::JsStore;
use crate::error::{Code, Result};
use crate::event::Event;
use crate::history::SharedHistory;
use crate::host::Host;
use crate::json::{self, Json, Kind, Path, Raw, Writer};
use crate::message::{ContentJson, JsonText, Message, MessageJson, Role, ToolOutput};
use crate::model::warm_up;
use crate::read::{self, Members, Name, RawJson};
use crate::run::{Answers, RunOptions, RunState, Start, Tracing, life_cycle};
use crate::wait;

const INPUT: Code = Code::InvalidInput;

/// Every method that makes or polls one needs a current [`Bridge`](super::Bridge).
pub struct Job {
    state: Rc<RunState>,
    /// Gives the result as JSON. `None` once the job has ended.
    work: Option<LocalBoxFuture<'static, Result<String>>>,
    batch: Rc<RefCell<Batch>>,
}

/// What a run is given beside its input and its options.
#[derive(Default, Deserialize)]
struct RunExtras {
    store: Option<JsStore>,
    trace: Option<TraceOptions>,
    /// Whether the history is a client's.
    stateless: bool,
}

#[derive(Deserialize)]
struct TraceOptions {
    content: bool,
}

#[derive(Deserialize)]
struct AnswersJson {
    decisions: Members<DecisionJson>,
    /// Each is an envelope, as a tool's result crosses in.
    results: Members<RawJson>,
}

#[derive(Deserialize)]
#[serde(rename = "true or false")]
enum DecisionJson {
    #[serde(rename = "<boolean>")]
    Short(bool),
    #[serde(rename = "<object>")]
    Long { approved: Approved, reason: Option<String> },
}

/// A plain `bool` would read a missing key as a denial.
#[derive(Deserialize)]
#[serde(rename = "true or false")]
enum Approved {
    #[serde(rename = "<boolean>")]
    Given(bool),
}

impl Job {
    /// Checks all that was passed, and claims the history at once. `setup` has an agent's `input`, a workflow's
    /// `value` or `resume`, and the run's extras under `with`.
    pub fn run(host: Rc<dyn Host>, history: &SharedHistory, options: &str, setup: &str) -> Result<Self> {
        let program = read_program(options)?;
        program.check()?;
        let document = read::parse(setup, 0, "input", INPUT)?;
        let json = document.root();
        history.borrow().ensure_idle()?;
        let extras: Option<RunExtras> = read::from_json(json.get("with"), &Path::Root(""), Code::Internal)?;
        let RunExtras { store, trace, stateless } = extras.unwrap_or_default();
        let start = read_start(json, history)?;
        let options = RunOptions {
            store: store.map(JsStore::into_link),
            tracing: trace
                .map_or(Tracing::Off, |it| if it.content { Tracing::Content } else { Tracing::Work }),
            stateless_scopes: stateless.then(|| program.scopes().clone()),
        };
        let state = RunState::new(host, history, options)?;
        let work =
            wait::map(life_cycle::run_top(program, state.clone(), start), |result| result.map(json::encode));
        Ok(Self { state, work: Some(work.boxed_local()), batch: Rc::default() })
    }

    /// Stores what was written outside a run.
    pub fn save(host: Rc<dyn Host>, history: &SharedHistory, store: &str) -> Result<Self> {
        let store = Some(read::from_text::<JsStore>(store, "store", Code::Store)?.into_link());
        let state = RunState::new(host, history, RunOptions { store, ..RunOptions::default() })?;
        let saved = state.clone();
        let work = async move { life_cycle::save(&saved).await.map(|()| json::encode(true)) };
        Ok(Self { state, work: Some(work.boxed_local()), batch: Rc::default() })
    }

    /// Its events hold the vectors, and its result is `false` if it was aborted.
    pub fn embed(host: Rc<dyn Host>, options: &str, texts: &str) -> Result<Self> {
        let config = read_config(read::parse(options, 0, "the options", Code::InvalidConfig)?.root())?;
        config.validate()?;
        let texts = read_texts(texts)?;
        let mut job = Self::without_history(host)?;
        let (state, batch) = (job.state.clone(), job.batch.clone());
        let on_vectors = move |model: &str, offset: usize, vectors: &[Json]| {
            batch.borrow_mut().push_json(&Raw(&json::object(|out| {
                out.field("type", "vectors").field("model", model);
                out.field("offset", offset as u64).field("vectors", vectors);
            })));
        };
        let work = async move {
            let chain = config.chain(&config.roles.embed)?;
            let embed = config.router(state.host()).embed(&chain, &texts, &config.scopes, &on_vectors);
            Ok(json::encode(state.unless_aborted(config.run_timeout, embed).await?.is_some()))
        };
        job.work = Some(work.boxed_local());
        Ok(job)
    }

    /// Its result is `[{ id, ok, ms }]`.
    pub fn warm_up(host: Rc<dyn Host>, models: &str) -> Result<Self> {
        let registry = read_registry(models)?;
        let mut job = Self::without_history(host.clone())?;
        let work = async move {
            let reports = warm_up(&host, registry.models()).await?;
            let mut out = Writer::default();
            out.array(|out| {
                for (model, report) in registry.models().iter().zip(reports) {
                    out.object(|out| {
                        out.field("id", model.id()).field("ok", report.is_ok).key("ms").value(report.duration)
                    });
                }
            });
            Ok(out.finish())
        };
        job.work = Some(work.boxed_local());
        Ok(job)
    }

    fn without_history(host: Rc<dyn Host>) -> Result<Self> {
        let state = RunState::new(host, &SharedHistory::default(), RunOptions::default())?;
        Ok(Self { state, work: None, batch: Rc::default() })
    }

    /// When the job ends, its outcome is its last event.
    pub fn poll(&mut self, task: &mut Context) {
        let Some(Poll::Ready(outcome)) = self.work.as_mut().map(|work| work.poll_unpin(task)) else { return };
        self.work = None;
        self.collect_events();
        let mut batch = self.batch.borrow_mut();
        match outcome {
            Ok(result) => batch
                .push_json(&Raw(&json::object(|out| out.field("type", "done").key("result").raw(&result)))),
            Err(error) => batch.push(&Event::Error(error)),
        }
    }

    /// The events since the last call, as a [`Batch`] writes them.
    pub fn take_events(&self) -> String {
        self.collect_events();
        self.batch.borrow_mut().take()
    }

    /// Takes effect at the next poll.
    pub fn abort(&self) {
        self.state.abort();
    }

    /// Returns whether the run took the message.
    pub fn steer(&self, input: &str) -> Result<bool> {
        let content: ContentJson = read::from_text(input, "input", INPUT)?;
        Ok(self.state.steer(Message::new(Role::User(content.into()))))
    }

    fn collect_events(&self) {
        while let Some(event) = self.state.take_event() {
            self.batch.borrow_mut().push(&event);
        }
    }
}

fn read_start(setup: Json, history: &SharedHistory) -> Result<Start> {
    if setup.get("resume").is_set() {
        let answers: AnswersJson = read::from_json(setup.get("resume"), &Path::Root(""), INPUT)?;
        return answers.into_answers().into_start(&history.borrow());
    }
    match setup.get("value") {
        value if value.kind() == Kind::Absent => read_input(setup.get("input")).map(Start::Messages),
        value => Ok(Start::Value(JsonText::new(value.to_json()))),
    }
}

/// A string, a list of parts, or a list of messages.
fn read_input(input: Json) -> Result<Vec<Message>> {
    let (first, path) = (input.first(), Path::Root("input"));
    let is_parts = first.get("type").is_set() && !first.get("role").is_set();
    match input.kind() {
        Kind::Array if !is_parts => read::from_json(input, &path, INPUT).map(MessageJson::into_messages),
        Kind::Array | Kind::String => {
            let content: ContentJson = read::from_json(input, &path, INPUT)?;
            Ok(vec![Message::new(Role::User(content.into()))])
        }
        _ => Err(read::expected("a string, an array of parts or an array of messages", input, &path, INPUT)),
    }
}

/// None may be blank, but each is embedded as it is.
fn read_texts(json: &str) -> Result<Vec<String>> {
    let document = read::parse(json, 0, "texts", INPUT)?;
    let (texts, path) = (document.root(), Path::Root("texts"));
    if !texts.is_set() {
        return Err(read::expected("an array", texts, &path, INPUT));
    }
    read::from_json::<Vec<Name>>(texts, &path, INPUT)?;
    read::from_json(texts, &path, INPUT)
}

impl AnswersJson {
    fn into_answers(self) -> Answers {
        let mut answers = Answers::new();
        for (id, decision) in self.decisions.0 {
            answers = match decision {
                DecisionJson::Short(true) | DecisionJson::Long { approved: Approved::Given(true), .. } => {
                    answers.approve(&id)
                }
                DecisionJson::Short(false) => answers.deny(&id, ""),
                DecisionJson::Long { reason, .. } => answers.deny(&id, &reason.unwrap_or_default()),
            };
        }
        for (id, envelope) in self.results.0 {
            answers = answers.result(&id, &ToolOutput::parse_stored(&envelope.0));
        }
        answers
    }
}
