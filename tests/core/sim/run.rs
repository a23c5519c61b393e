//! Drives runs, as the JavaScript driver does.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use agentfold::internals::code_named;
use agentfold::internals::history::SharedHistory;
use agentfold::internals::js::{Job, with_bridge};
use agentfold::internals::json;
use agentfold::{Code, Host};
use serde_json::{Value, json};

use super::World;
use super::executor::WakeFlag;

pub struct Run {
    pub context: SharedHistory,
    world: World,
    /// `None` if it was refused.
    job: Option<Job>,
    is_woken: Arc<WakeFlag>,
    events: RefCell<Vec<Value>>,
    outcome: Option<Result<Value, Failure>>,
}

/// An error as JavaScript gets it.
#[derive(Debug, Clone)]
pub struct Failure {
    pub code: Code,
    pub message: String,
    pub retryable: bool,
    pub status: Option<u64>,
    pub model: Option<String>,
    pub request_id: Option<String>,
}

impl Failure {
    fn read(error: &Value) -> Self {
        Self {
            code: code_named(error["code"].as_str().unwrap()).unwrap(),
            message: error["message"].as_str().unwrap().to_owned(),
            retryable: error["retryable"] == true,
            status: error["status"].as_u64(),
            model: error["model"].as_str().map(str::to_owned),
            request_id: error["requestId"].as_str().map(str::to_owned),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl World {
    /// Runs an agent on a new context, to its end.
    pub fn run(&self, agent: Value, input: impl Into<Value>) -> Run {
        self.start(agent, input, &self.context()).finish()
    }

    pub fn start(&self, agent: Value, input: impl Into<Value>, context: &SharedHistory) -> Run {
        self.begin(agent, json!({ "input": input.into() }), context)
    }

    /// `how` is `{ input }` or `{ resume }`, and may have a `store`. A workflow may bring its own `input`.
    pub fn begin(&self, program: Value, mut how: Value, context: &SharedHistory) -> Run {
        if program.get("workflow").is_some()
            && let Some(input) = how.get("input")
        {
            how["value"] = program.get("input").unwrap_or(input).clone();
        }
        self.begin_with(&options_of(program), &how, context)
    }

    /// As `begin`, with the options as the core reads them.
    pub fn begin_with(&self, options: &str, how: &Value, context: &SharedHistory) -> Run {
        let setup = super::with(
            how.clone(),
            json!({ "with": { "store": how["store"], "stateless": how["stateless"] } }),
        );
        self.launch(context, |host| Job::run(host, context, options, &setup.to_string()))
    }

    /// Stores what was written outside a run, as `AgentContext.save` does.
    pub fn save(&self, store: &Value, context: &SharedHistory) -> Run {
        self.launch(context, |host| Job::save(host, context, &store.to_string()))
    }

    pub fn embed(&self, agent: Value, texts: &[String]) -> Run {
        self.launch(&self.context(), |host| Job::embed(host, &options_of(agent), &json!(texts).to_string()))
            .finish()
    }

    fn launch(
        &self,
        context: &SharedHistory,
        start: impl FnOnce(Rc<dyn Host>) -> agentfold::Result<Job>,
    ) -> Run {
        let job = with_bridge(Rc::new(self.clone()), || start(Rc::new(self.clone())));
        let refusal = job.as_ref().err().map(|error| serde_json::from_str(&json::encode(error)).unwrap());
        Run {
            context: context.clone(),
            world: self.clone(),
            job: job.ok(),
            is_woken: WakeFlag::new(),
            events: RefCell::default(),
            outcome: refusal.map(|error| Err(Failure::read(&error))),
        }
    }

    pub fn finish_all(&self, runs: &mut [Run]) {
        while runs.iter_mut().map(Run::poll).filter(|&has_ended| !has_ended).count() > 0 {
            self.advance();
        }
    }
}

impl Run {
    /// Whether the run has ended.
    pub fn poll(&mut self) -> bool {
        let Some(job) = &mut self.job else { return true };
        with_bridge(Rc::new(self.world.clone()), || self.is_woken.poll_while_woken(|task| job.poll(task)));
        for event in read_batch(&job.take_events()) {
            match event["type"].as_str().unwrap() {
                "done" => self.outcome = Some(Ok(event["result"].clone())),
                "error" => self.outcome = Some(Err(Failure::read(&event["error"]))),
                _ => self.events.borrow_mut().push(event),
            }
        }
        self.outcome.is_some()
    }

    pub fn abort(&self) {
        self.job.iter().for_each(Job::abort);
    }

    /// Whether the run took the message.
    pub fn steer(&self, text: &str) -> bool {
        self.job.as_ref().is_some_and(|job| job.steer(&json!(text).to_string()).unwrap())
    }

    /// Runs until `is_reached` holds after a poll, and tells whether it did before the end.
    pub fn until(&mut self, is_reached: impl Fn(&Self) -> bool) -> bool {
        while !self.poll() {
            if is_reached(self) {
                return true;
            }
            self.world.advance();
        }
        false
    }

    pub fn until_event(&mut self, kind: &str) {
        assert!(self.until(|run| !run.events_of(kind).is_empty()), "the run ended before {kind}");
    }

    pub fn finish(mut self) -> Self {
        self.until(|_| false);
        self
    }

    pub fn result(&self) -> Value {
        self.outcome.clone().unwrap().unwrap()
    }

    pub fn failure(&self) -> Option<Failure> {
        self.outcome.clone().unwrap().err()
    }

    pub fn error(&self) -> Failure {
        self.outcome.clone().unwrap().unwrap_err()
    }

    pub fn events(&self) -> Vec<Value> {
        self.events.borrow().clone()
    }

    /// The events since this was last called.
    pub fn take_events(&self) -> Vec<Value> {
        self.events.take()
    }

    pub fn event_types(&self) -> Vec<String> {
        self.events().iter().map(|event| event["type"].as_str().unwrap().to_owned()).collect()
    }

    pub fn events_of(&self, kind: &str) -> Vec<Value> {
        self.events.borrow().iter().filter(|event| event["type"] == kind).cloned().collect()
    }

    /// The contents of the events of one kind, joined.
    pub fn streamed(&self, kind: &str) -> String {
        self.events_of(kind).iter().map(|event| event["content"].as_str().unwrap()).collect()
    }

    pub fn messages(&self) -> Vec<Value> {
        messages(&self.context)
    }

    /// The text of each tool message.
    pub fn results(&self) -> Vec<String> {
        let results = self.messages().into_iter().filter(|message| message["role"] == "tool");
        results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
    }
}

/// The JSON array, and before it the delta that may follow it as fields between NULs.
fn read_batch(batch: &str) -> Vec<Value> {
    let mut parts = batch.splitn(6, '\0');
    let rest = parts.next().filter(|json| !json.is_empty());
    let mut events: Vec<Value> = rest.map(|json| serde_json::from_str(json).unwrap()).unwrap_or_default();
    if let [kind, id, name, edits, text] = parts.collect::<Vec<_>>()[..] {
        let mut delta = match kind {
            "t" => json!({ "type": "text_delta", "content": text }),
            "r" => json!({ "type": "reasoning_delta", "content": text }),
            _ => json!({ "type": "tool_args_delta", "id": id, "name": name, "content": text }),
        };
        if !edits.is_empty() {
            delta["partial"] = serde_json::from_str(edits).unwrap();
        }
        events.insert(0, delta);
    }
    events
}

fn options_of(agent: Value) -> String {
    if agent.get("workflow").is_some() { agent } else { json!({ "agent": agent }) }.to_string()
}

pub fn messages(context: &SharedHistory) -> Vec<Value> {
    serde_json::from_str(&json::encode(context.borrow().branch().messages().as_slice())).unwrap()
}
