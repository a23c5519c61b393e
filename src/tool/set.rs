//! The tools of an agent or of a step.

use std::rc::Rc;

use super::agent_tool::AgentTool;
use crate::error::{Result, invalid_config};
use crate::json::NameIndex;
use crate::run::StoreNeedSearch;
use crate::scope::Scopes;

/// No two have one name. A clone copies nothing.
#[derive(Clone, Default)]
pub struct ToolSet(Rc<Vec<Rc<AgentTool>>>);

impl ToolSet {
    /// An error's message starts with the index of the tool that is wrong, as in `[1].name`.
    pub fn new(tools: Vec<Rc<AgentTool>>) -> Result<Self> {
        let mut names = NameIndex::default();
        for (index, tool) in tools.iter().enumerate() {
            if names.insert(tool.name().to_owned(), index).is_some() {
                return Err(invalid_config(format!(
                    "[{index}].name is \"{}\", as is an earlier tool's",
                    tool.name()
                )));
            }
        }
        Ok(Self(Rc::new(tools)))
    }

    /// `None` if the name is taken.
    pub fn with(mut self, tool: Rc<AgentTool>) -> Option<Self> {
        if self.get(tool.name()).is_some() {
            return None;
        }
        Rc::make_mut(&mut self.0).push(tool);
        Some(self)
    }

    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        Rc::make_mut(&mut self.0).retain(|tool| is_kept(tool.name()));
    }

    pub fn all(&self) -> &[Rc<AgentTool>] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<&Rc<AgentTool>> {
        self.0.iter().find(|tool| tool.name() == name)
    }

    /// The labels that the tool gives its results. An unknown tool has none.
    pub fn scopes_of(&self, name: &str) -> Scopes {
        self.get(name).map(|tool| tool.definition().scopes.clone()).unwrap_or_default()
    }

    /// `are_childs` says whether a sub-agent or a script has the tools.
    pub fn find_store_needs(&self, are_childs: bool, search: &mut StoreNeedSearch) {
        self.0.iter().for_each(|tool| tool.find_store_needs(are_childs, search));
    }

    /// For a message.
    pub fn names(&self) -> String {
        let names: Vec<_> = self.0.iter().map(|tool| tool.name()).collect();
        if names.is_empty() { "none".to_owned() } else { names.join(", ") }
    }
}
