//! How a Rust program describes a tool that the provider runs.

use crate::error::{Code, Result};
use crate::read;
use crate::scope::Scopes;
use crate::wire::ProviderTool;

/// A tool that the provider runs itself, such as web search.
///
/// ```
/// use agentfold::{ModelConfig, ProviderToolConfig};
///
/// let search = ProviderToolConfig::new(r#"{ "type": "web_search" }"#).allow_scopes(&[]);
/// let model = ModelConfig::openai_responses("gpt-6").allow_scope("pii").provider_tool(search);
/// ```
#[derive(Clone)]
pub struct ProviderToolConfig {
    definition: String,
    scopes: Scopes,
    clearance: Option<Scopes>,
}

impl ProviderToolConfig {
    /// `definition` is the tool's JSON, as the provider's API takes it in its list of tools.
    pub fn new(definition: impl Into<String>) -> Self {
        Self { definition: definition.into(), scopes: Scopes::default(), clearance: None }
    }

    /// Adds a label to each reply that used the tool.
    pub fn scope(mut self, label: &str) -> Self {
        self.scopes.insert(label.trim());
        self
    }

    /// Leaves the tool out of each request that has any other label.
    pub fn allow_scopes(mut self, labels: &[&str]) -> Self {
        self.clearance = Some(labels.iter().map(|label| label.trim()).collect());
        self
    }

    pub(super) fn into_tool(self) -> Result<ProviderTool> {
        read::parse(&self.definition, 0, "definition", Code::InvalidConfig)?;
        ProviderTool::new(&self.definition, self.scopes, self.clearance)
    }
}
