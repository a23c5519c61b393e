//! Fits the schemas of a request: those of its tools, and that of its answer.

use std::rc::Rc;

use crate::event::{Warning, WarningCode};
use crate::message::{Content, Message, Role, SharedMessage};
use crate::wire::compat::{OutputFormat, Schemas};
use crate::wire::{ChatRequest, Compat, ProviderTool, ToolChoice, schema};

pub fn fit_tools(request: &mut ChatRequest, compat: &Compat, warnings: &mut Vec<Warning>) {
    for tool in &mut request.tools {
        let fitted = tool.fitted(compat.schemas, compat.strict_tools);
        if tool.is_strict && !fitted.is_strict {
            let reason = if compat.strict_tools {
                "the model cannot be held to its schema"
            } else {
                "the model does not take it"
            };
            warnings.push(Warning::setting_dropped(&format!("strict on the tool {}", tool.name), reason));
        }
        *tool = fitted;
    }
}

/// Where the server cannot be given the schema of the answer, the model reads it in the system prompt.
pub fn fit_output(
    request: &mut ChatRequest,
    left_out_tools: &mut Vec<Rc<ProviderTool>>,
    compat: &Compat,
    wraps: bool,
    warnings: &mut Vec<Warning>,
) {
    let Some(schema) = request.output_schema.clone() else { return };
    // Where it is tools or a schema, tools come first. A repair forbids them, and so gets the schema.
    if !compat.output_with_tools && request.tool_choice == Some(ToolChoice::None) {
        request.tools.clear();
        left_out_tools.append(&mut request.provider_tools);
    }
    let reason = if !compat.output_with_tools && request.has_tools() {
        request.output_schema = None;
        "the model takes none beside tools"
    } else if compat.output_format != OutputFormat::JsonSchema {
        request.output_schema.take_if(|_| compat.output_format == OutputFormat::Prompt);
        "the model takes none"
    } else if !is_sendable(&schema, compat.schemas, wraps) {
        request.output_schema = None;
        "the model cannot be held to it"
    } else {
        return;
    };
    let message = format!("the output schema was sent in the prompt, since {reason}");
    warnings.push(Warning::new(WarningCode::SettingChanged, message));
    let schema = if wraps { schema::wrapped(&schema) } else { schema.to_string() };
    instruct(
        &mut request.messages,
        &format!("Give your final answer as only JSON that fits this schema:\n{schema}"),
    );
}

/// Gemini refuses a schema that it cannot enforce. So does Anthropic, over its own protocol.
fn is_sendable(schema: &str, dialect: Schemas, wraps: bool) -> bool {
    let may_refuse = dialect == Schemas::Gemini || (dialect == Schemas::Anthropic && !wraps);
    !may_refuse || schema::enforceable(schema, dialect).is_some()
}

fn instruct(messages: &mut Vec<SharedMessage>, instruction: &str) {
    if let Some(first) = messages.first_mut()
        && let Role::System(prompt) = &first.role
    {
        *first = first.with_role(Role::System(Content::Text(format!("{}\n\n{instruction}", prompt.text()))));
    } else {
        messages.insert(0, SharedMessage::new(Message::system(instruction)));
    }
}
