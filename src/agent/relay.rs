//! Turns what one try of a model streams into events.

use super::Desk;
use crate::event::{Delta, Event};
use crate::history::fresh_call_id;
use crate::json::{Partial, Writer};
use crate::wire::Listener;

pub enum Shown {
    Nothing,
    Deltas,
    /// The deltas, with edits for the arguments of calls, and for the text if that is the output.
    Partials {
        output: Option<Partial>,
    },
}

pub struct Relay {
    desk: Desk,
    shown: Shown,
    /// The calls that are streaming, which are not in the tree yet.
    calls: Vec<(String, Partial)>,
    /// Those of the latest delta.
    edits: Writer,
}

impl Relay {
    pub fn new(desk: Desk, shown: Shown) -> Self {
        Self { desk, shown, calls: Vec::new(), edits: Writer::default() }
    }
}

impl Listener for Relay {
    fn delta(&mut self, delta: Delta) {
        let followed = match (&mut self.shown, delta) {
            (Shown::Nothing, _) => return,
            (Shown::Partials { output: Some(output) }, Delta::Text(text)) => Some((output, text)),
            (Shown::Partials { .. }, Delta::Args { id, text, .. }) => {
                self.calls.iter_mut().find(|(other, _)| other == id).map(|(_, partial)| (partial, text))
            }
            _ => None,
        };
        let edits = followed.map(|(partial, text)| {
            self.edits.clear();
            self.edits.array(|edits| partial.push(text, edits));
            self.edits.text()
        });
        self.desk.emit(&Event::Delta(delta, edits));
    }

    fn call_id(&mut self, given: &str) -> String {
        let session = &self.desk.session;
        let is_taken = session.context.borrow().has_call(given)
            || session.streaming_calls.borrow().iter().any(|id| id == given);
        let id =
            if given.is_empty() || is_taken { fresh_call_id(session.host.random()) } else { given.into() };
        session.streaming_calls.borrow_mut().push(id.clone());
        self.calls.push((id.clone(), Partial::default()));
        id
    }
}

impl Drop for Relay {
    /// Frees the ids. A reply with calls enters the tree in the poll that ends its try, so no other can take them.
    fn drop(&mut self) {
        let mut streaming = self.desk.session.streaming_calls.borrow_mut();
        streaming.retain(|id| self.calls.iter().all(|(own, _)| own != id));
    }
}
