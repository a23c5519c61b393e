//! A conversation as a Rust program holds it.

use std::cell::RefCell;
use std::rc::Rc;

use crate::error::Result;
use crate::event::{Ending, Pending};
use crate::history::{History, SharedHistory};
use crate::message::SharedMessage;
use crate::run::StoreLink;
use crate::store::Store;

/// A conversation's history. It has one run at a time, and can be read during that run.
///
/// A clone is another handle to the same history. For an independent copy, use [`fork`](Self::fork).
///
/// ```
/// use agentfold::Context;
///
/// let context = Context::new();
/// let reopened = Context::from_json(&context.to_json())?;
/// assert!(reopened.messages().is_empty());
/// # Ok::<(), agentfold::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Context {
    history: SharedHistory,
    store: Option<StoreLink>,
}

impl Context {
    /// Creates an empty conversation that is kept only in memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loads the conversation `id`, or starts it. Runs on it store each step before they act on it.
    pub async fn open(store: Rc<dyn Store>, id: &str) -> Result<Self> {
        let link = StoreLink { store, id: id.to_owned() };
        let mut history = History::default();
        for record in link.load().await? {
            history.load_record(&record)?;
        }
        Ok(Self { store: Some(link), ..Self::holding(history) })
    }

    /// Restores a conversation from the text that [`to_json`](Self::to_json) or JavaScript's `toJSON` returned.
    pub fn from_json(json: &str) -> Result<Self> {
        History::from_json(json.trim_start_matches('\u{feff}')).map(Self::holding)
    }

    /// The whole history, in a form that every later release can read.
    pub fn to_json(&self) -> String {
        self.history.borrow().to_json()
    }

    /// An independent copy, made in constant time. It is not stored.
    pub fn fork(&self) -> Self {
        Self::holding(self.history.borrow().fork())
    }

    /// What the model sees now.
    pub fn messages(&self) -> Vec<SharedMessage> {
        self.history.borrow().branch().messages()
    }

    /// The calls that wait for a decision or a result, in sub-agents too.
    pub fn pending(&self) -> Vec<Pending> {
        self.history.borrow().pending().into_iter().map(|(_, pending)| pending).collect()
    }

    /// Whether the last run stopped without ending or pausing: it crashed, was dropped, or is running in another
    /// process. It is `false` while a run is using this value.
    pub fn is_interrupted(&self) -> bool {
        self.history.borrow().is_interrupted()
    }

    /// How the last run ended. `None` if it has not ended, or if the first release stored it.
    pub fn ending(&self) -> Option<Ending> {
        self.history.borrow().branch().progress().ending
    }

    pub(crate) fn history(&self) -> &SharedHistory {
        &self.history
    }

    pub(crate) fn store(&self) -> Option<StoreLink> {
        self.store.clone()
    }

    fn holding(history: History) -> Self {
        Self { history: Rc::new(RefCell::new(history)), store: None }
    }
}
