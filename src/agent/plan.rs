//! What a step will ask with, which `beforeStep` may change.

use std::rc::Rc;

use super::settings::{Settings, check_tool_choice};
use crate::error::Result;
use crate::history::Branch;
use crate::message::SharedMessage;
use crate::model::Chain;
use crate::scope::Scopes;
use crate::tool::Tool;
use crate::wire::{ChatRequest, ToolChoice};

pub struct Plan {
    /// Empty to go by the agent's roles.
    pub chain: Chain,
    pub system: Option<SharedMessage>,
    pub tools: Vec<Rc<Tool>>,
    pub tool_choice: Option<ToolChoice>,
    pub stop: bool,
}

impl Plan {
    pub fn new(settings: &Settings, step: u64) -> Self {
        Self {
            chain: Vec::new(),
            system: settings.system.clone(),
            tools: settings.tools.clone(),
            // Forced at every step, a choice would never let the model answer.
            tool_choice: settings.tool_choice.clone().filter(|choice| step == 1 || !choice.is_forced()),
            stop: false,
        }
    }

    pub fn offered(&self) -> Vec<Rc<Tool>> {
        if self.tool_choice == Some(ToolChoice::None) { Vec::new() } else { self.tools.clone() }
    }

    pub fn request(&self, settings: &Settings, branch: &Branch, run_scopes: &Scopes) -> Result<ChatRequest> {
        check_tool_choice(self.tool_choice.as_ref(), &self.tools)?;
        let mut messages: Vec<_> =
            branch.messages().into_iter().map(SharedMessage::with_empty_files_as_text).collect();
        if let Some(system) = &self.system {
            messages.insert(0, system.clone());
        }
        Ok(ChatRequest {
            messages,
            tools: self.tools.clone(),
            tool_choice: self.tool_choice.clone(),
            generation: settings.generation.clone(),
            output_schema: settings.output.as_ref().map(|schema| schema.json.clone()),
            run_scopes: run_scopes.clone(),
        })
    }
}
