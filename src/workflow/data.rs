//! What passes from one step to the next.

use std::rc::Rc;

use futures::future::LocalBoxFuture;

use crate::error::Error;
use crate::event::Status;
use crate::message::{Assistant, JsonText, Message, Role};
use crate::scope::Scopes;

/// A value, with the labels of all that it was made from. Steps share it, so that passing it on copies nothing.
pub struct Data {
    pub value: JsonText,
    pub scopes: Scopes,
}

impl Data {
    pub fn new(json: String, scopes: Scopes) -> Rc<Self> {
        Rc::new(Self { value: JsonText::new(json), scopes })
    }

    /// A value that was made from this one alone.
    pub fn derive(&self, json: String) -> Rc<Self> {
        Self::new(json, self.scopes.clone())
    }

    /// A value that was made from this one and from `others`.
    pub fn derive_with(&self, others: &[Rc<Self>], json: String) -> Rc<Self> {
        let mut scopes = self.scopes.clone();
        others.iter().for_each(|other| scopes.add(&other.scopes));
        Self::new(json, scopes)
    }

    pub fn json(&self) -> &str {
        self.value.as_str()
    }

    /// A lane holds its input as a user's message.
    pub fn to_input(&self) -> Message {
        Message::user(self.value.to_plain_text())
    }

    /// A lane holds its output as a reply.
    pub fn to_reply(&self) -> Message {
        Message::new(Role::Assistant(Assistant::saying(self.value.to_plain_text())))
    }
}

/// Why a step gave no output.
pub enum NoOutput {
    Failed(Error),
    /// The caller denied a tool's call, or answered it with an error.
    Declined(Error),
    /// A task paused, or met a limit.
    Stopped(Status),
}

impl From<Error> for NoOutput {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type StepResult = Result<Rc<Data>, NoOutput>;
pub type StepFuture<'a> = LocalBoxFuture<'a, StepResult>;
