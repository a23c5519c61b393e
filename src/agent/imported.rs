//! A tool's scope labels its results, also where they come from a history that was kept elsewhere.

use super::Agent;
use crate::message::{Message, ToolCall};
use crate::scope::Scopes;
use crate::tool;

impl Agent {
    pub(super) fn label_results(&self, input: &mut [Message]) {
        let mut calls: Vec<_> = self.desk.branch().open_calls().into_iter().map(|open| open.call).collect();
        for message in input {
            if message.result().is_none() {
                calls = message.calls().to_vec();
            }
            let labels = self.labels_of_tool(message, &calls);
            message.scopes.add(&labels);
        }
    }

    /// The labels that results lack, because they were put in the context before any tool was known. An entry never
    /// changes, so the run takes them in its place.
    pub(super) fn missing_labels(&self) -> Scopes {
        let mut missing = Scopes::default();
        if self.settings.tools.iter().all(|tool| tool.scopes.labels().is_empty()) {
            return missing;
        }
        for result in self.desk.branch().imported_results() {
            let tool = tool::find(&self.settings.tools, &result.tool);
            if let Some(tool) = tool.filter(|tool| tool.scopes.beyond(&result.scopes).is_some()) {
                missing.add(&tool.scopes);
            }
        }
        missing
    }

    /// None, unless `message` is the result of one of `calls`.
    fn labels_of_tool(&self, message: &Message, calls: &[ToolCall]) -> Scopes {
        let is_answered = |call: &&ToolCall| message.result().is_some_and(|it| call.answers_to(&it.call_id));
        let mut labels = Scopes::default();
        for call in calls.iter().filter(is_answered) {
            if let Some(tool) = tool::find(&self.settings.tools, &call.name) {
                labels.add(&tool.scopes);
            }
        }
        labels
    }
}
