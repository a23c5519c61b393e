//! What all parts of one seed's simulation share: the world, the dice, and what really happened.

use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::rc::Rc;

use agentfold::Millis;
use fastrand::Rng;

use crate::checks::{Check, effects, guardrails, injection, metering};
use crate::faulty::Tool;
use crate::marks::Marks;
use crate::sim::World;
use crate::tally::{Seen, Tally};

pub struct Stage {
    pub world: World,
    pub weather: Weather,
    /// The run that is being polled, to which every request and execution belongs.
    pub actor: Cell<Actor>,
    /// Every request, by its number.
    pub exchanges: RefCell<Vec<Exchange>>,
    /// Every agent and every tool, by its number.
    pub agents: RefCell<Vec<Agent>>,
    pub tools: RefCell<Vec<Tool>>,
    pub effects: RefCell<effects::Ledger>,
    pub injection: RefCell<injection::Ledger>,
    pub metering: RefCell<metering::Ledger>,
    pub guardrails: RefCell<guardrails::Ledger>,
    /// The run of each call of `afterRun` that has not returned.
    pub in_after_run: RefCell<Vec<Actor>>,
    runs: Cell<usize>,
    /// The number of the latest. The first is 0.
    conversations: Cell<usize>,
    dice: RefCell<Rng>,
    is_traced: bool,
    report: RefCell<Report>,
}

/// The chance of each family of faults, in percent. A seed has only some, so that others' runs get far.
#[derive(Debug)]
pub struct Weather {
    pub provider: u64,
    pub functions: u64,
    pub store: u64,
    /// These three are for each poll.
    pub crash: u64,
    pub abort: u64,
    pub steer: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Actor {
    pub conversation: usize,
    pub run: usize,
}

/// What the checks must know of an agent's options.
pub struct Agent {
    pub is_top: bool,
    /// Whether it is within a `map` whose items overlap, so that one call can give it several lanes at once.
    pub overlaps_itself: bool,
    pub max_steps: usize,
    pub keeps_partial: bool,
    /// The number of each `onUsage` function that it, or a run above it, was given. One can be there twice.
    pub usage_hooks: Vec<usize>,
    /// The letters that its `transformText` hooks remove.
    pub secrets: String,
}

/// A request and its reply, as the provider knows them.
pub struct Exchange {
    pub actor: Actor,
    pub model: usize,
    pub time: Millis,
    /// `None` for a summary.
    pub agent: Option<usize>,
    /// The call whose child made the request, where the request shows that.
    pub parent_call: Option<usize>,
    /// Those in the request.
    pub marks: Marks,
    /// Every label that had entered the conversation by then, with or without a mark.
    pub entered: Marks,
    /// The reply's text, as its readers should get it.
    pub text: String,
    /// The number of the tool that each of its calls names.
    pub tools: Vec<Option<usize>>,
    /// The input and output tokens that the reply reports. No two replies report the same.
    pub usage: Option<(u64, u64)>,
    /// Whether the core was given the stream as far as that report, undamaged.
    pub has_sent_usage: bool,
    /// Whether the core was given the stream to its end.
    pub has_sent_all: bool,
    pub is_whole: bool,
}

impl Exchange {
    pub fn tokens(&self) -> u64 {
        self.usage.map_or(0, |(input, output)| input + output)
    }
}

#[derive(Default)]
pub struct Report {
    pub tally: Tally,
    pub trace: String,
    pub violations: Vec<(Check, String)>,
}

impl Stage {
    pub fn new(seed: u64, is_traced: bool) -> Rc<Self> {
        let mut dice = Rng::with_seed(seed);
        agentfold::internals::forget_queues();
        let world = World::seeded(dice.u64(..));
        let mut sometimes = |most| if dice.bool() { dice.u64(1..=most) } else { 0 };
        let weather = Weather {
            provider: sometimes(50),
            functions: sometimes(30),
            store: sometimes(20),
            crash: sometimes(10),
            abort: sometimes(5),
            steer: sometimes(6),
        };
        let (actor, exchanges, agents, tools, runs, conversations, report) = Default::default();
        let (effects, injection, metering, guardrails, in_after_run) = Default::default();
        let dice = RefCell::new(dice);
        Rc::new(Self {
            world,
            weather,
            actor,
            exchanges,
            agents,
            tools,
            effects,
            injection,
            metering,
            guardrails,
            in_after_run,
            runs,
            conversations,
            dice,
            is_traced,
            report,
        })
    }

    pub fn end(&self) -> Report {
        self.world.end();
        self.report.take()
    }

    pub fn next_run(&self) -> usize {
        self.runs.replace(self.runs.get() + 1)
    }

    pub fn next_conversation(&self) -> usize {
        self.conversations.set(self.conversations.get() + 1);
        self.conversations.get()
    }

    pub fn roll(&self, range: RangeInclusive<u64>) -> u64 {
        self.dice.borrow_mut().u64(range)
    }

    pub fn index(&self, length: usize) -> usize {
        self.dice.borrow_mut().usize(..length)
    }

    pub fn pick<'a, T>(&self, options: &'a [T]) -> &'a T {
        &options[self.index(options.len())]
    }

    pub fn chance(&self, percent: u64) -> bool {
        self.roll(1..=100) <= percent
    }

    /// With this chance, one of `faults`, which is counted.
    pub fn fault(&self, percent: u64, faults: &[Seen]) -> Option<Seen> {
        let fault = self.chance(percent).then(|| *self.pick(faults))?;
        self.count(fault);
        Some(fault)
    }

    /// Whether `what` happens, which has this chance and is counted.
    pub fn happens(&self, percent: u64, what: Seen) -> bool {
        self.fault(percent, &[what]).is_some()
    }

    pub fn count(&self, what: Seen) {
        self.report.borrow_mut().tally.count(what);
        self.note(|| format!("({what:?})"));
    }

    pub fn count_if(&self, has_happened: bool, what: Seen) {
        if has_happened {
            self.count(what);
        }
    }

    pub fn note(&self, line: impl FnOnce() -> String) {
        if self.is_traced {
            let (now, run, line) = (self.world.now(), self.actor.get().run, line());
            writeln!(self.report.borrow_mut().trace, "{now:>6} ms  run {run}  {line}").unwrap();
        }
    }

    /// The seed goes on, so that one fault cannot hide another check's finding.
    pub fn fail(&self, check: Check, problem: String) {
        self.note(|| format!("FAILS {check:?}: {problem}"));
        self.report.borrow_mut().violations.push((check, problem));
    }
}
