//! A process that holds one conversation. It opens it, changes it, runs on it, and sometimes crashes.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::context::SharedContext;
use agentfold::error::Code;
use agentfold::field::Field;
use agentfold::host::Millis;
use agentfold::json::Document;
use agentfold::message::Message;

use super::Episode;
use super::intent::{User, labelled_message};
use crate::checks::{conduct, durability, effects};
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
    context: Option<SharedContext>,
    /// The length of the log when it was opened, or at the last write that was confirmed.
    stored: usize,
    has_unsaved: bool,
    /// The head after each run.
    snapshots: Vec<String>,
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
            snapshots: Vec::new(),
            episode: None,
        }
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
                episode.may_have_paused()
            } else if episode.link.is_some() && stage.happens(stage.weather.crash, Seen::Crash) {
                stage.count_if(!episode.is_all_kept(), Seen::CrashInWrite);
                self.context = None;
                true
            } else {
                self.episode = Some(episode);
                return true;
            };
            episode.link.iter().for_each(|link| link.sever());
            if !stage.chance(if is_unfinished { 60 } else { 20 }) {
                return false;
            }
            self.next_turn = stage.world.now() + stage.roll(0..=8);
        }
        stage.world.wake_at(self.next_turn);
        true
    }

    /// The context in memory, or a fresh copy of it. `None` if that cannot be read.
    fn open(&mut self) -> Option<SharedContext> {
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
        Some(self.context.insert(Rc::new(RefCell::new(fresh))).clone())
    }

    /// Sometimes restores the context or adds to it, outside a run.
    fn edit(&mut self, context: &SharedContext) {
        let (stage, mut context) = (&self.stage, context.borrow_mut());
        if !self.snapshots.is_empty() && stage.chance(20) {
            let snapshot = stage.pick(&self.snapshots);
            // A snapshot of what was never stored is gone after a reopening.
            if *snapshot != context.head_id() && context.restore(snapshot).is_ok() {
                stage.note(|| format!("restores {snapshot}"));
                stage.count(Seen::Restore);
                stage.effects.borrow_mut().restore(self.conversation);
                self.has_unsaved = true;
            }
        }
        if stage.happens(6, Seen::Add) {
            let json = labelled_message(stage, "added").to_string();
            let message = Message::read(&Field::new(Document::trusted(&json).root(), "", Code::InvalidInput));
            context.add(vec![message.unwrap()], &stage.world).unwrap();
            self.has_unsaved = true;
        }
    }

    fn begin(&mut self, program: &Program, context: &SharedContext) -> Episode {
        self.edit(context);
        let stage = self.stage.clone();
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
        context: &SharedContext,
        link: Option<&Rc<Link>>,
        scope: Marks,
    ) -> Run {
        let stage = &self.stage;
        let text = format!("go{scope}");
        let mut intent = self.user.intent(stage, &context.borrow(), &text);
        stage.count(Seen::Run);
        stage.note(|| format!("starts with the scopes {:?} on {}", scope.labels(), intent.how));
        if let Some(link) = link {
            intent.how["store"] = link.functions();
        }
        let mut run = stage.world.begin_with(&program.options(scope, &text), &intent.how, context);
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
            if episode.has_begun() && episode.is_all_kept() {
                self.user.confirm();
            }
        }
        self.snapshots.push(episode.run.context.borrow().head_id());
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
