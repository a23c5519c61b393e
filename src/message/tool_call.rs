//! A model's request to run a tool.

use super::Args;
use crate::json::{Encode, Writer};

/// In one message.
pub const MAX_CALLS: usize = 1000;

/// A model's request to run a tool.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolCall {
    /// The call's id, which is unique within the conversation.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments, before they are validated.
    pub args: Args,
    /// The id that the call came with, if another call had it. A result may still name it.
    pub(crate) given_id: Option<String>,
}

impl ToolCall {
    pub(crate) fn answers_to(&self, id: &str) -> bool {
        self.id == id || self.given_id.as_deref() == Some(id)
    }
}

impl Encode for ToolCall {
    fn encode(&self, out: &mut Writer) {
        out.object(|out| {
            out.field("id", &self.id).field("name", &self.name).field("args", &self.args);
        });
    }
}
