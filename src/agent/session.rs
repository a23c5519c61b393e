//! What a run shares with whoever started it: the host, the context, and the means to abort or steer.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::context::SharedContext;
use crate::host::Host;
use crate::message::Message;

pub struct Session {
    pub(super) host: Rc<dyn Host>,
    pub(super) context: SharedContext,
    /// The ids of calls that are streaming, in any lane. They are taken, but not in the tree yet.
    pub(super) streaming_calls: RefCell<Vec<String>>,
    abort_requested: Cell<bool>,
    /// Messages for the next step. `None` once the run has ended.
    steering: RefCell<Option<Vec<Message>>>,
}

impl Session {
    pub fn new(host: Rc<dyn Host>, context: SharedContext) -> Rc<Self> {
        Rc::new(Self {
            host,
            context,
            streaming_calls: RefCell::default(),
            abort_requested: Cell::new(false),
            steering: RefCell::new(Some(Vec::new())),
        })
    }

    /// Takes effect at the run's next poll.
    pub fn abort(&self) {
        self.abort_requested.set(true);
    }

    /// Whether the run took the message.
    pub fn steer(&self, message: Message) -> bool {
        self.steering.borrow_mut().as_mut().map(|queue| queue.push(message)).is_some()
    }

    pub(super) fn is_aborted(&self) -> bool {
        self.abort_requested.get()
    }

    pub(super) fn is_steered(&self) -> bool {
        self.steering.borrow().as_ref().is_some_and(|queue| !queue.is_empty())
    }

    pub(super) fn take_steering(&self) -> Vec<Message> {
        self.steering.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(super) fn end_steering(&self) -> Vec<Message> {
        self.steering.take().unwrap_or_default()
    }
}
