//! A message that no longer changes, and so needs encoding only once.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use super::Message;
use super::stand_in::StandIn;
use crate::json::{Encode, Writer, fingerprint};

/// A [`Message`] that is in a history. It no longer changes, and is cheap to clone.
#[derive(Clone)]
pub struct SharedMessage(Rc<Inner>);

struct Inner {
    message: Message,
    /// The latest encoding only, since Wasm memory never shrinks.
    encoded: RefCell<Option<Encoded>>,
    /// Both are 0 until first asked for. An option would cost each message 16 bytes more.
    tokens: Cell<u32>,
    hash: Cell<u64>,
    stand_ins: Cell<StandIns>,
}

/// Boxed, since hardly any message has one.
#[allow(clippy::box_collection)]
type StandIns = Option<Box<Vec<StandIn>>>;

struct Encoded {
    dialect: Rc<str>,
    text: Rc<str>,
}

impl SharedMessage {
    pub(crate) fn new(message: Message) -> Self {
        Self(Rc::new(Inner {
            message,
            encoded: RefCell::new(None),
            tokens: Cell::new(0),
            hash: Cell::new(0),
            stand_ins: Cell::new(None),
        }))
    }

    /// An empty text is no prompt.
    pub(crate) fn system_prompt(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self::new(Message::system(text)))
    }

    /// What `encode` writes for this message. `dialect` must name all else that its output depends on.
    pub(crate) fn encoded(&self, dialect: &Rc<str>, encode: &dyn Fn(&Message, &mut Writer)) -> Rc<str> {
        let mut cache = self.0.encoded.borrow_mut();
        if let Some(known) = &*cache
            && (Rc::ptr_eq(&known.dialect, dialect) || known.dialect == *dialect)
        {
            return known.text.clone();
        }
        let mut out = Writer::default();
        encode(self, &mut out);
        let text: Rc<str> = out.finish().into();
        *cache = Some(Encoded { dialect: dialect.clone(), text: text.clone() });
        self.0.hash.set(0);
        text
    }

    /// The hash of what [`SharedMessage::encoded`] last gave.
    pub(crate) fn encoded_hash(&self) -> u64 {
        if let (0, Some(encoded)) = (self.0.hash.get(), &*self.0.encoded.borrow()) {
            self.0.hash.set(fingerprint(0, encoded.text.as_bytes()));
        }
        self.0.hash.get()
    }

    pub(super) fn with_stand_ins<T>(&self, visit: impl FnOnce(&mut StandIns) -> T) -> T {
        let mut stand_ins = self.0.stand_ins.take();
        let result = visit(&mut stand_ins);
        self.0.stand_ins.set(stand_ins);
        result
    }

    pub(crate) fn estimate_tokens(&self) -> u64 {
        if self.0.tokens.get() == 0 {
            self.0.tokens.set(self.0.message.estimate_tokens() as u32);
        }
        self.0.tokens.get().into()
    }
}

impl Deref for SharedMessage {
    type Target = Message;

    fn deref(&self) -> &Message {
        &self.0.message
    }
}

impl fmt::Debug for SharedMessage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.message.fmt(out)
    }
}

impl Encode for SharedMessage {
    fn encode(&self, out: &mut Writer) {
        self.0.message.encode(out);
    }
}
