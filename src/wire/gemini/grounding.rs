//! Reads what Gemini's own tools did. Search, maps and files leave no part, and show only in a candidate's metadata.

use crate::json::{Document, Json};
use crate::message::ProviderCallStatus::{self, Completed, Running};
use crate::wire::Draft;
use crate::wire::layout::pick;

const CODE_EXECUTION: &str = "code_execution";

pub fn read_server_part(part: Json, draft: &mut Draft) {
    let (code, result) = (part.get("executableCode"), part.get("codeExecutionResult"));
    let (call, response) = (part.get("toolCall"), part.get("toolResponse"));
    let name = match call.or(response).get("toolType").escaped() {
        "" => CODE_EXECUTION.to_owned(),
        name => name.to_ascii_lowercase(),
    };
    if code.or(call).is_set() {
        draft.report_provider_call("", &name, Running, code.or(call.get("args")));
    } else if result.or(response).is_set() {
        let began = draft.provider_calls().iter().find(|it| it.name == name && it.status == Running);
        let id = began.map(|call| call.id.clone()).unwrap_or_default();
        let has_failed = !matches!(result.get("outcome").escaped(), "" | "OUTCOME_OK");
        draft.report_provider_call(&id, &name, ProviderCallStatus::ended(has_failed), Json::default());
    }
}

pub fn read_metadata(candidate: Json, draft: &mut Draft) {
    let grounding = candidate.get("groundingMetadata");
    if grounding.get("webSearchQueries").first().is_set() {
        report_once("google_search", &pick(grounding, &["webSearchQueries"]), draft);
    }
    for chunk in grounding.get("groundingChunks").items() {
        for (kind, source) in chunk.members() {
            match kind.escaped() {
                "retrievedContext" => report_once("file_search", "", draft),
                "maps" => report_once("google_maps", "", draft),
                _ => {}
            }
            draft.add_source(source);
        }
    }
    for page in candidate.get("urlContextMetadata").get("urlMetadata").items() {
        report_once("url_context", "", draft);
        if page.get("urlRetrievalStatus").escaped().ends_with("SUCCESS") {
            draft.add_source(page);
        }
    }
    // Vertex has another name for the list.
    let cited = candidate.get("citationMetadata");
    cited
        .get("citationSources")
        .or(cited.get("citations"))
        .items()
        .for_each(|source| draft.add_source(source));
}

/// The metadata may come again with each event, or repeat what a part has said.
fn report_once(name: &str, args: &str, draft: &mut Draft) {
    if !draft.provider_calls().iter().any(|call| call.name.starts_with(name)) {
        draft.report_provider_call("", name, Completed, Document::trusted(args).root());
    }
}
