//! A tool that the provider runs, and the labels that pass through it.

use std::rc::Rc;

use super::Secrets;
use crate::error::{Result, invalid_config};
use crate::event::Warning;
use crate::json::Document;
use crate::message::ProviderCall;
use crate::scope::Scopes;
use crate::substring;

pub struct ProviderTool {
    /// A JSON object in the provider's own form.
    pub definition: Rc<str>,
    name: String,
    /// They label a reply that used it.
    pub scopes: Scopes,
    /// `None` if it may receive all that its model may.
    clearance: Option<Scopes>,
}

impl ProviderTool {
    /// An error's message starts with the name of the option that is wrong.
    pub fn new(definition: &str, scopes: Scopes, clearance: Option<Scopes>) -> Result<Self> {
        let document = Document::trusted(definition);
        let root = document.root();
        // Gemini's tools have their name as their only key.
        let Some((first_key, _)) = root.members().next() else {
            return Err(invalid_config("definition must be an object that describes the tool"));
        };
        // One brace too late, it would protect nothing.
        if let Some(key) = ["allowScopes", "scope"].into_iter().find(|key| root.get(key).is_set()) {
            return Err(invalid_config(format!(
                "definition.{key} belongs beside the definition, and not in it"
            )));
        }
        let name = root.get("name").or(root.get("type")).or(first_key).text().into_owned();
        Ok(Self { definition: root.raw().into(), name, scopes, clearance })
    }

    /// Why a request with these labels must not offer it, if it must not.
    pub fn refusal(&self, scopes: &dyn Fn() -> Scopes) -> Option<Warning> {
        let clearance = self.clearance.as_ref()?;
        let reason = format!("it has no \"{}\" in its allowScopes", scopes().beyond(clearance)?);
        Some(Warning::setting_dropped(&format!("the provider's tool {}", self.name), &reason))
    }

    /// A tool for an MCP server holds that server's credentials.
    pub fn add_secrets_to(&self, secrets: &mut Secrets) {
        let document = Document::trusted(&self.definition);
        secrets.add_header("authorization", &document.root().get("authorization").text());
        for (name, value) in document.root().get("headers").members() {
            secrets.add_header(&name.text(), &value.text());
        }
    }

    /// Providers name a call loosely after its tool: `web_search` is of `web_search_preview`, `bash_code_execution`
    /// is of `code_execution`, and `mcp.lookup` is of `mcp_toolset`.
    pub fn may_make(&self, call_name: &str) -> bool {
        let kind = substring::split_once(call_name, ".").map_or(call_name, |(kind, _)| kind);
        let [kind, name] =
            [kind, &self.name].map(|name| substring::replace(name, "_", "").to_ascii_lowercase());
        substring::contains(&kind, &name) || substring::contains(&name, &kind)
    }
}

/// The labels of those of `tools` that a reply used. Where that is in doubt, those of them all.
pub fn labels_of_used(tools: &[Rc<ProviderTool>], calls: &[ProviderCall], has_unknown_use: bool) -> Scopes {
    let is_in_doubt =
        has_unknown_use || calls.iter().any(|call| !tools.iter().any(|it| it.may_make(&call.name)));
    let mut scopes = Scopes::default();
    for tool in tools {
        if is_in_doubt || calls.iter().any(|call| tool.may_make(&call.name)) {
            scopes.add(&tool.scopes);
        }
    }
    scopes
}
