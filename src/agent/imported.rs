//! A tool's scope labels its results, also where they come from a history that was kept elsewhere.

use crate::history::Branch;
use crate::message::Message;
use crate::scope::Scopes;
use crate::tool::ToolSet;

/// Labels the results in `input`, which is about to follow `branch`.
pub fn label_results(input: &mut [Message], branch: &Branch, tools: &ToolSet) {
    if !has_scopes(tools) {
        return;
    }
    let mut calls: Vec<_> = branch.open_calls().into_iter().map(|open| open.call).collect();
    for message in input {
        let Some(call_id) = message.result().map(|result| result.call_id.clone()) else {
            calls = message.calls().to_vec();
            continue;
        };
        for call in calls.iter().filter(|call| call.answers_to(&call_id)) {
            message.scopes.add(&tools.scopes_of(&call.name));
        }
    }
}

/// The labels that results lack, because they were put in the context before any tool was known. An entry never
/// changes, so the run takes them in its place.
pub fn missing_labels(branch: &Branch, tools: &ToolSet) -> Scopes {
    let mut missing = Scopes::default();
    if !has_scopes(tools) {
        return missing;
    }
    for result in branch.imported_results() {
        let labels = tools.scopes_of(&result.tool);
        if labels.beyond(&result.scopes).is_some() {
            missing.add(&labels);
        }
    }
    missing
}

fn has_scopes(tools: &ToolSet) -> bool {
    tools.all().iter().any(|tool| !tool.definition().scopes.is_empty())
}
