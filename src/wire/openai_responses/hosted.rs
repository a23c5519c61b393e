//! Reads the items that the server ran or wrote by itself.

use crate::json::{self, Document, Json, Kind};
use crate::message::{Media, ProviderCallStatus};
use crate::wire::Draft;
use crate::wire::layout::{Layout, pick};

/// Any other item waits for an output that we cannot give.
const HOSTED_ITEMS: [&str; 12] = [
    "code_interpreter_call",
    "compaction",
    "file_search_call",
    "image_generation_call",
    "mcp_call",
    "mcp_list_tools",
    "program",
    "program_output",
    "shell_call_output",
    "tool_search_call",
    "tool_search_output",
    "web_search_call",
];

#[derive(Default)]
pub struct HostedItems {
    /// The `output_index` and the id of each call that has begun. Copilot gives it another id when it ends.
    begun: Vec<(Option<u64>, String)>,
}

impl HostedItems {
    pub fn start(&mut self, index: Option<u64>, item: Json, draft: &mut Draft) {
        if let Some(name) = call_name(item) {
            let id = item.get("id").text();
            let id = draft.report_provider_call(&id, &name, ProviderCallStatus::Running, Json::default());
            self.begun.push((index, id));
        }
    }

    pub fn finish(&mut self, index: Option<u64>, item: Json, layout: &mut Layout, draft: &mut Draft) {
        if let Some(name) = call_name(item) {
            let began = self.begun.iter().rfind(|(other, _)| index.is_some() && *other == index);
            let id = began.map_or_else(|| item.get("id").text(), |(_, id)| id.into());
            let has_failed = matches!(item.get("status").escaped(), "failed" | "incomplete");
            let status = ProviderCallStatus::ended(has_failed || item.get("error").is_set());
            draft.report_provider_call(&id, &name, status, Document::trusted(&call_args(item)).root());
        }
        if !is_hosted(item) {
            // Other servers have tools of their own.
            draft.has_unknown_tool_use = true;
            return;
        }
        let found = item.get("action").get("sources").items().chain(item.get("results").items());
        found.for_each(|source| draft.add_source(source));
        let image = item.get("result");
        if item.get("type").is("image_generation_call") && !image.escaped().is_empty() {
            let format =
                Some(item.get("output_format").escaped()).filter(|it| !it.is_empty()).unwrap_or("png");
            draft.add_file(Media::made(&format!("image/{format}"), &image.text()));
            // The item's other fields are refused in a request.
            layout.file(pick(item, &["type", "status"]));
        } else {
            layout.block(json::merged(item.raw(), r#"{"id":null}"#));
        }
    }
}

fn is_hosted(item: Json) -> bool {
    match item.get("type").escaped() {
        "shell_call" => item.get("environment").get("type").escaped().starts_with("container"),
        kind => HOSTED_ITEMS.contains(&kind) && !item.get("execution").is("client"),
    }
}

/// `None` unless the item is the call of a hosted tool.
fn call_name(item: Json) -> Option<String> {
    Some(match item.get("type").escaped() {
        _ if !is_hosted(item) => return None,
        "mcp_call" => format!("mcp.{}", item.get("name").text()),
        "mcp_list_tools" => "mcp.list_tools".to_owned(),
        "program" => "program".to_owned(),
        kind => kind.strip_suffix("_call")?.to_owned(),
    })
}

/// As JSON. It does not parse if the item has none.
fn call_args(item: Json) -> String {
    let (action, args) = (item.get("action"), item.get("arguments"));
    match args.kind() {
        Kind::String => args.text().into_owned(),
        Kind::Object => args.to_json(),
        // A search has its results among them.
        _ if action.kind() == Kind::Object => json::merged(action.raw(), r#"{"sources":null}"#),
        _ => pick(item, &["queries", "code", "revised_prompt"]),
    }
}
