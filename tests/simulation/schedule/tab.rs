//! A process that holds one conversation. It opens it, changes it, runs on it, and sometimes crashes.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::Code;
use agentfold::Millis;
use agentfold::internals::history::SharedHistory;

use super::Episode;
use super::edits::Edits;
use super::intent::User;
use crate::checks::{conduct, durability, effects, guardrails, injection, metering};
use crate::faulty::{Link, Store};
use crate::generate::Program;
use crate::marks::Marks;
use crate::sim::Run;
use crate::stage::{Actor, Stage};
use crate::tally::Seen;

pub struct Tab {
    stage: Rc<Stage>,
    conversation: usize,
    store: Option<Rc<Store>>,
    user: User,
    next_turn: Millis,
    /// `None` until it is opened, and after a crash.
    context: Option<SharedHistory>,
    /// The length of the log when it was opened, or at the last write that was confirmed.
    stored: usize,
    has_unsaved: bool,
    edits: Edits,
    /// How many more forks it may make.
    forks_left: u8,
    episode: Option<Episode>,
}

impl Tab {
    pub fn new(stage: &Rc<Stage>, conversation: usize, store: Option<Rc<Store>>) -> Self {
        Self {
            stage: stage.clone(),
            conversation,
            context: store.is_none().then(|| stage.world.context()),
            store,
            user: User::default(),
            next_turn: stage.roll(0..=15),
            stored: 0,
            has_unsaved: false,
            edits: Edits::default(),
            forks_left: 2,
            episode: None,
        }
    }

    /// Sometimes gives a tab that goes on with a fork. Most are made at a pause, and some within a run.
    pub fn fork(&mut self) -> Option<Self> {
        let (stage, context) = (&self.stage, self.context.as_ref().filter(|_| self.forks_left > 0)?);
        let is_in_run = self.episode.is_some();
        let is_due = !is_in_run && stage.world.now() >= self.next_turn;
        let is_paused = is_due && !context.borrow().pending().is_empty();
        if !stage.happens(if is_paused { 35 } else { u64::from(is_due || is_in_run) }, Seen::Fork) {
            return None;
        }
        stage.count_if(is_in_run, Seen::ForkInRun);
        self.forks_left -= 1;

        let copy = Rc::new(RefCell::new(context.borrow().fork()));
        durability::round_trip(stage, &copy.borrow());
        let mut fork = Self::new(stage, stage.next_conversation(), None);
        stage.effects.borrow_mut().fork(self.conversation, fork.conversation, &copy.borrow().to_json());
        injection::fork(stage, self.conversation, fork.conversation);
        self.edits.relatives.push((fork.conversation, copy.clone()));
        fork.edits.relatives.push((self.conversation, context.clone()));
        stage.world.wake_at(stage.world.now());
        Some(Self { context: Some(copy), forks_left: 0, next_turn: stage.world.now(), ..fork })
    }

    /// Does what is due now. Gives whether the tab is still open: most come back to work that is unfinished.
    pub fn advance(&mut self, program: &Program) -> bool {
        let stage = self.stage.clone();
        if self.episode.is_none() && stage.world.now() >= self.next_turn {
            stage.actor.set(Actor { conversation: self.conversation, run: stage.next_run() });
            let Some(context) = self.open() else { return false };
            self.episode = Some(self.begin(program, &context));
        }
        if let Some(mut episode) = self.episode.take() {
            stage.actor.set(episode.actor);
            let is_unfinished = if episode.poll(&stage) {
                self.conclude(program, &episode);
                episode.may_have_paused() || episode.status() == Some("aborted")
            } else if episode.link.is_some() && stage.happens(stage.weather.crash, Seen::Crash) {
                stage.count_if(!episode.is_all_kept(), Seen::CrashInWrite);
                durability::round_trip(&stage, &episode.run.context.borrow().fork());
                check_events(&stage, &episode);
                metering::check_crashed_run(&stage, program, &episode);
                self.context = None;
                true
            } else {
                self.episode = Some(episode);
                return true;
            };
            episode.link.iter().for_each(|link| link.sever());
            if !stage.chance(if is_unfinished || !self.edits.relatives.is_empty() { 60 } else { 20 }) {
                return false;
            }
            self.next_turn = stage.world.now() + stage.roll(0..=8);
        }
        stage.world.wake_at(self.next_turn);
        true
    }

    /// The context in memory, or a fresh copy of it. `None` if that cannot be read.
    fn open(&mut self) -> Option<SharedHistory> {
        let stage = &self.stage;
        let fresh = match (&self.context, &self.store) {
            (Some(context), _) if stage.chance(70) => return Some(context.clone()),
            (_, Some(store)) => {
                (self.stored, self.has_unsaved) = (store.log.borrow().len(), false);
                stage.note(|| format!("opens {} records", self.stored));
                durability::open(stage, store)?
            }
            (context, None) => {
                stage.count(Seen::RoundTrip);
                durability::round_trip(stage, &context.as_ref()?.borrow())?
            }
        };
        // In place, so that its relatives see what it goes on to do.
        let context = self.context.get_or_insert_default();
        context.replace(fresh);
        Some(context.clone())
    }

    fn begin(&mut self, program: &Program, context: &SharedHistory) -> Episode {
        let stage = self.stage.clone();
        self.has_unsaved |= self.edits.apply(&stage, &mut context.borrow_mut(), self.conversation);
        let unsaved = (self.has_unsaved && self.store.is_some()).then(|| context.borrow().to_json());
        let length_before = context.borrow().next_position();
        let link = self.store.as_ref().map(|store| Link::new(&stage, store));
        let scope = Marks::maybe_one(&stage, 10);
        let saved_by = link.as_ref().filter(|_| self.has_unsaved && stage.happens(25, Seen::Save));
        let run = match saved_by {
            Some(link) => stage.world.save(&link.functions(), context),
            None => self.launch(program, context, link.as_ref(), scope),
        };
        Episode {
            run,
            actor: stage.actor.get(),
            is_save: saved_by.is_some(),
            link,
            scope,
            unsaved,
            after: String::new(),
            length_before,
            stored_before: self.stored,
            events: Vec::new(),
            steered: Vec::new(),
            result: None,
        }
    }

    fn launch(
        &mut self,
        program: &Program,
        context: &SharedHistory,
        link: Option<&Rc<Link>>,
        scope: Marks,
    ) -> Run {
        let stage = &self.stage;
        let text = format!("go {}{scope}", stage.actor.get().run);
        injection::enter(stage, scope.and(program.scopes));
        let mut intent = self.user.intent(stage, &context.borrow(), &text);
        stage.count(Seen::Run);
        stage.note(|| format!("starts with the scopes {:?} on {}", scope.labels(), intent.how));
        if let Some(link) = link {
            intent.how["store"] = link.functions();
        }
        if program.is_workflow && intent.how.get("input").is_some() {
            intent.how["value"] = text.into();
        }
        let mut run = stage.world.begin_with(&program.options(scope), &intent.how, context);
        if let Some(id) = &intent.reused_id {
            let was_refused = run.poll() && run.failure().is_some_and(|it| it.code == Code::InvalidInput);
            effects::check_reuse(stage, id, was_refused);
        }
        run
    }

    fn conclude(&mut self, program: &Program, episode: &Episode) {
        let stage = &self.stage;
        durability::check(stage, episode);
        if !episode.is_save {
            conduct::check_run(stage, program, episode);
            check_events(stage, episode);
            injection::check_hand_overs(stage, &episode.run.context.borrow());
            metering::check_run(stage, program, episode);
            guardrails::check_run(stage, episode);
            if episode.has_begun() && episode.is_all_kept() {
                self.user.confirm();
            }
        }
        self.edits.snapshots.push(episode.run.context.borrow().head_id());
        let Some(link) = &episode.link else { return };
        if let Some(confirmed) = link.confirmed.get() {
            (self.stored, self.has_unsaved) = (confirmed, false);
            // Only another writer can refuse the write after one that was confirmed.
            stage.count_if(episode.failure() == Some(Code::ContextBusy), Seen::Takeover);
        }
        // Some go on with a context that they were told is out of date.
        if link.is_in_doubt.get() && stage.chance(70) {
            self.context = None;
        }
    }
}

/// The checks that a run's events must pass even if a crash cuts it off.
fn check_events(stage: &Stage, episode: &Episode) {
    injection::check_refusals(stage, &episode.events);
    guardrails::check_events(stage, &episode.events);
}
