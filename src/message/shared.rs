//! A message that no longer changes, and so needs encoding only once.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use super::Message;
use crate::json::{Encode, Writer, fingerprint};

#[derive(Clone)]
pub struct SharedMessage(Rc<Inner>);

struct Inner {
    message: Message,
    /// The latest encoding only, since Wasm memory never shrinks.
    encoded: RefCell<Option<Encoded>>,
    tokens: OnceCell<u32>,
}

struct Encoded {
    dialect: Rc<str>,
    text: Rc<str>,
    hash: OnceCell<u64>,
}

impl SharedMessage {
    pub fn new(message: Message) -> Self {
        Self(Rc::new(Inner { message, encoded: RefCell::new(None), tokens: OnceCell::new() }))
    }

    /// What `encode` writes for this message. `dialect` must name all else that its output depends on.
    pub fn encoded(&self, dialect: &Rc<str>, encode: &dyn Fn(&Message, &mut Writer)) -> Rc<str> {
        let mut cache = self.0.encoded.borrow_mut();
        if let Some(known) = &*cache
            && (Rc::ptr_eq(&known.dialect, dialect) || known.dialect == *dialect)
        {
            return known.text.clone();
        }
        let mut out = Writer::default();
        encode(self, &mut out);
        let text: Rc<str> = out.finish().into();
        *cache = Some(Encoded { dialect: dialect.clone(), text: text.clone(), hash: OnceCell::new() });
        text
    }

    /// The hash of what [`SharedMessage::encoded`] last gave.
    pub fn encoded_hash(&self) -> u64 {
        let hash = |encoded: &Encoded| *encoded.hash.get_or_init(|| fingerprint(0, encoded.text.as_bytes()));
        self.0.encoded.borrow().as_ref().map_or(0, hash)
    }

    pub fn estimate_tokens(&self) -> u64 {
        (*self.0.tokens.get_or_init(|| self.0.message.estimate_tokens() as u32)).into()
    }
}

impl Deref for SharedMessage {
    type Target = Message;

    fn deref(&self) -> &Message {
        &self.0.message
    }
}

impl Encode for SharedMessage {
    fn encode(&self, out: &mut Writer) {
        self.0.message.encode(out);
    }
}
