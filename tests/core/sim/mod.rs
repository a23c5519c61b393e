//! A host with a virtual clock, scripted providers and functions that are Rust closures.

mod clock;
mod executor;
mod host;
mod provider;
mod run;
mod store;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use agentfold::Millis;
use agentfold::internals::history::{History, SharedHistory};
use agentfold::internals::js::{OnValue, Thrown};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
pub use host::{EPOCH, Regress};
pub use provider::{Ending, Provider, Response, calls, chunk, say};
pub use run::{Run, messages};
use serde_json::{Value, json};
pub use store::{Fault, Store};

pub type Returned = Result<Value, Thrown>;
type Function = Rc<dyn Fn(Value) -> LocalBoxFuture<'static, Returned>>;
type Sender = Rc<dyn Fn(Value, OnValue) -> LocalBoxFuture<'static, Returned>>;

enum Callable {
    Function(Function),
    Sender(Sender),
    Fetch(Provider),
}

#[derive(Clone)]
pub struct World(Rc<State>);

struct State {
    clock: clock::Clock,
    random: RefCell<fastrand::Rng>,
    callables: RefCell<Vec<Callable>>,
    /// What the functions noted, in order.
    trace: RefCell<Vec<String>>,
    isolates_runs: Cell<bool>,
}

impl World {
    pub fn new() -> Self {
        Self::seeded(1)
    }

    pub fn seeded(seed: u64) -> Self {
        let (clock, callables, trace) = Default::default();
        let random = RefCell::new(fastrand::Rng::with_seed(seed));
        Self(Rc::new(State { clock, random, callables, trace, isolates_runs: Cell::new(true) }))
    }

    /// A world that says that one run can wake another, as in Node or a page.
    pub fn without_isolation() -> Self {
        let world = Self::new();
        world.0.isolates_runs.set(false);
        world
    }

    /// The functions hold the world that holds them, so it is freed only after this.
    pub fn end(&self) {
        self.0.callables.take();
    }

    pub fn now(&self) -> Millis {
        self.0.clock.now()
    }

    pub fn context(&self) -> SharedHistory {
        Rc::new(RefCell::new(History::default()))
    }

    pub async fn sleep(&self, duration: Millis) {
        self.0.clock.sleep_until(self.now().saturating_add(duration)).await;
    }

    pub fn note(&self, line: String) {
        self.0.trace.borrow_mut().push(line);
    }

    pub fn trace(&self) -> Vec<String> {
        self.0.trace.borrow().clone()
    }

    /// A function, in the form in which the core finds one among options.
    pub fn function<F>(&self, body: impl Fn(Value) -> F + 'static) -> Value
    where
        F: Future<Output = Returned> + 'static,
    {
        self.register(Callable::Function(Rc::new(move |input| body(input).boxed_local())))
    }

    /// A function that sends bytes to the core while it runs, and may throw or hang after that.
    pub fn sender<F>(&self, body: impl Fn(Value, OnValue) -> F + 'static) -> Value
    where
        F: Future<Output = Returned> + 'static,
    {
        self.register(Callable::Sender(Rc::new(move |input, send| body(input, send).boxed_local())))
    }

    pub fn hook(&self, body: impl Fn(Value) -> Value + 'static) -> Value {
        self.function(move |input| std::future::ready(Ok(body(input))))
    }

    pub fn thrower(&self, message: &'static str) -> Value {
        self.function(move |_| async move { Err(Thrown { message: message.into(), ..Thrown::default() }) })
    }

    /// A tool that notes its start and its end, takes `args.ms`, and returns `args.say` or its own name.
    pub fn tool(&self, name: &str) -> Value {
        let (world, own_name) = (self.clone(), name.to_owned());
        let execute = self.function(move |input| {
            let (world, name) = (world.clone(), own_name.clone());
            async move {
                let args = &input["args"]["value"];
                let mut note = NoteOnDrop(world.clone(), format!("cancel {name}"));
                world.note(format!("start {name}"));
                world.sleep(args["ms"].as_u64().unwrap_or(0)).await;
                note.1 = format!("end {name}");
                Ok(json!({ "value": args.get("say").unwrap_or(&json!(name)) }))
            }
        });
        json!({ "name": name, "parameters": { "json": r#"{"type":"object"}"# }, "execute": execute })
    }

    fn register(&self, callable: Callable) -> Value {
        let mut callables = self.0.callables.borrow_mut();
        callables.push(callable);
        json!({ "$function": callables.len() - 1 })
    }

    pub fn wake_at(&self, time: Millis) {
        self.0.clock.stop_at(time);
    }

    /// Moves the clock to the next thing that anyone waits for.
    pub fn advance(&self) {
        self.0.clock.advance();
    }

    /// Moves the clock to `time` and polls nothing, as when the thread is blocked.
    pub fn block_until(&self, time: Millis) {
        self.wake_at(time);
        while self.now() < time {
            self.advance();
        }
    }
}

struct NoteOnDrop(World, String);

impl Drop for NoteOnDrop {
    fn drop(&mut self) {
        self.0.note(self.1.clone());
    }
}

/// `base` with the members of `changes`.
pub fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

/// What is learned about a model outlives a world, so no two models may share an identity.
fn new_identity() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}
