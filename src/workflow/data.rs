//! What passes from one step to the next.

use futures::future::LocalBoxFuture;

use crate::error::Error;
use crate::event::Status;
use crate::message::{Assistant, JsonText, Message, Role};
use crate::scope::Scopes;

/// A value, with the labels of all that it was made from.
#[derive(Clone)]
pub struct Data {
    pub value: JsonText,
    pub scopes: Scopes,
}

impl Data {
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
    /// A task paused, or met a limit.
    Stopped(Status),
}

impl From<Error> for NoOutput {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type StepResult = Result<Data, NoOutput>;
pub type StepFuture<'a> = LocalBoxFuture<'a, StepResult>;
