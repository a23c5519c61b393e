//! Reads a reply's body into its draft. It borrows nothing, so the host can hand it chunks between polls.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::error::Result;
use crate::host::{Millis, Sink};
use crate::wire::{Draft, Reader};

pub struct Intake {
    /// Or the failure that stopped it.
    reader: RefCell<Result<Reader>>,
    draft: Rc<RefCell<Draft>>,
    last_chunk: Rc<Cell<Option<Millis>>>,
}

impl Intake {
    pub fn new(reader: Reader, draft: Rc<RefCell<Draft>>, last_chunk: Rc<Cell<Option<Millis>>>) -> Rc<Self> {
        Rc::new(Self { reader: RefCell::new(Ok(reader)), draft, last_chunk })
    }

    /// Whether the reply has said that nothing follows.
    pub fn has_ended(&self) -> bool {
        self.reader.borrow().is_ok() && self.draft.borrow().ended
    }

    /// Gives the reply's native data.
    pub fn finish(&self) -> Result<Option<String>> {
        match &mut *self.reader.borrow_mut() {
            Ok(reader) => reader.finish(&mut self.draft.borrow_mut()),
            Err(error) => Err(error.clone()),
        }
    }
}

impl Sink for Intake {
    fn take(&self, chunk: &[u8], now: Millis) -> bool {
        self.last_chunk.set(Some(now));
        let (mut reader, mut draft) = (self.reader.borrow_mut(), self.draft.borrow_mut());
        if let Ok(Err(error)) = reader.as_mut().map(|reader| reader.push(chunk, &mut draft)) {
            *reader = Err(error);
        }
        reader.is_ok() && !draft.ended
    }
}
