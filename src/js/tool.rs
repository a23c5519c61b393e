//! A tool's options, and a tool whose code is a JavaScript function.

use std::cell::Cell;
use std::rc::Rc;

use async_trait::async_trait;
use futures::FutureExt;
use serde::Deserialize;

use super::bridge::{Callback, Thrown};
use super::definitions::{SharedRef, read_shared};
use super::program::read_program;
use super::schema::{SchemaOptions, with_held};
use super::script::SandboxOptions;
use crate::error::{Code, Error, Result, invalid_config};
use crate::json::schema::Patterns;
use crate::json::{self, Document};
use crate::message::{JsonText, SourceJson, ToolOutput};
use crate::read::{self, Duration};
use crate::scope::{ScopeList, ScopeOption};
use crate::tool::{
    Action, AgentTool, Approval, CallReporter, Clearance, IfNotCleared, Schema, Tool, ToolContext,
    ToolDefinition, ToolSet, check_output, check_parameters,
};
use crate::wait;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolOptions {
    name: String,
    description: Option<String>,
    parameters: SchemaOptions,
    output: Option<SchemaOptions>,
    execute: Option<Callback>,
    needs_approval: ApprovalOption,
    idempotent: bool,
    serial: bool,
    strict: bool,
    timeout_ms: Option<Duration>,
    scope: ScopeOption,
    allow_scopes: Option<ScopeList>,
    if_not_cleared: Option<IfNotClearedOption>,
    /// Describes the agent or the workflow that runs in place of `execute`.
    #[serde(rename = "$child")]
    child: Option<Callback>,
    /// The argument `code` runs there, in place of `execute`.
    #[serde(rename = "$sandbox")]
    sandbox: Option<SandboxOptions>,
}

#[derive(Deserialize)]
enum ApprovalOption {
    #[serde(rename = "{$function}")]
    Ask(Callback),
    #[serde(rename = "<any>")]
    Fixed(bool),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum IfNotClearedOption {
    Deny,
    Ask,
}

/// What a tool says while it runs.
#[derive(Deserialize)]
struct Report {
    /// JSON of any depth, as a text.
    progress: Option<String>,
    cite: Vec<SourceJson>,
    label: ScopeList,
}

/// The option `tools`.
#[derive(Deserialize)]
pub enum ToolsOption {
    /// The function describes the tools that a registry has now.
    #[serde(rename = "{$registry}")]
    Registry {
        #[serde(rename = "$registry")]
        describe: Callback,
    },
    #[serde(rename = "<any>")]
    List(ToolList),
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<ListedTool>")]
pub struct ToolList(pub(super) ToolSet);

#[derive(Deserialize)]
#[serde(try_from = "ToolOrReference")]
pub struct ListedTool(pub(super) Rc<AgentTool>);

#[derive(Deserialize)]
enum ToolOrReference {
    #[serde(rename = "{$shared}")]
    Reference(SharedRef),
    #[serde(rename = "<any>")]
    Tool(Box<ToolOptions>),
}

impl ToolsOption {
    pub fn current(&self) -> Result<ToolSet> {
        match self {
            Self::List(ToolList(tools)) => Ok(tools.clone()),
            Self::Registry { describe } => {
                Ok(read_shared::<ToolList, _>(&describe.describe()?, "tools", Ok)?.0.clone())
            }
        }
    }
}

impl TryFrom<Vec<ListedTool>> for ToolList {
    type Error = Error;

    fn try_from(tools: Vec<ListedTool>) -> Result<Self> {
        ToolSet::new(tools.into_iter().map(|tool| tool.0).collect()).map(Self)
    }
}

impl TryFrom<ToolOrReference> for ListedTool {
    type Error = Error;

    fn try_from(tool: ToolOrReference) -> Result<Self> {
        let tool = match tool {
            ToolOrReference::Reference(reference) => reference.get("", ToolOptions::into_tool),
            ToolOrReference::Tool(options) => options.into_tool().map(Rc::new),
        };
        tool.map(Self).map_err(|error| invalid_config(format!(".{error}")))
    }
}

impl ToolOptions {
    fn into_tool(self) -> Result<AgentTool> {
        let otherwise = match (&self.allow_scopes, self.if_not_cleared) {
            (None, Some(_)) => return Err(invalid_config("ifNotCleared needs allowScopes, which may be []")),
            (_, Some(IfNotClearedOption::Ask)) => IfNotCleared::Ask,
            (_, Some(IfNotClearedOption::Deny) | None) => IfNotCleared::Deny,
        };
        let definition = ToolDefinition {
            clearance: self.allow_scopes.map(|ScopeList(scopes)| Clearance { scopes, otherwise }),
            name: self.name,
            description: self.description.unwrap_or_default().into(),
            parameters: self.parameters.into(),
            output: self.output.map(Schema::from),
            approval: self.needs_approval.into(),
            is_idempotent: self.idempotent,
            is_serial: self.serial,
            is_strict: self.strict,
            timeout: self.timeout_ms.map(|timeout| timeout.0),
            scopes: self.scope.to_scopes(),
        };
        let action = match (self.sandbox, self.child, self.execute) {
            (Some(sandbox), ..) => Action::RunScript(Rc::new(sandbox.into())),
            (None, Some(child), _) => Action::RunChild(Rc::new(move || read_program(&child.describe()?))),
            (None, None, Some(execute)) => {
                Action::Call(Rc::new(JsTool { definition: definition.clone(), execute }))
            }
            (None, None, None) => Action::WaitForResult,
        };
        AgentTool::new(definition, action)
    }
}

impl From<ApprovalOption> for Approval {
    fn from(option: ApprovalOption) -> Self {
        match option {
            ApprovalOption::Fixed(false) => Self::Never,
            ApprovalOption::Fixed(true) => Self::Always,
            ApprovalOption::Ask(function) => Self::Ask(Rc::new(move |args| {
                let reply = function.call_hook("needsApproval", &json::encode(args));
                wait::map(reply, |reply| Ok(reply? != "false")).boxed_local()
            })),
        }
    }
}

/// Checks a tool where it is defined, and gives its parameters as a JSON Schema.
pub fn define_tool(json: &str, patterns: &dyn Patterns) -> Result<String> {
    let tool = read::from_text::<ToolOptions>(json, "", Code::InvalidConfig)?.into_tool()?;
    let ToolDefinition { parameters, output, .. } = tool.definition();
    if let Some(output) = output.as_ref().filter(|output| !output.has_validator()) {
        check_output(output.json(), patterns)?;
    }
    check_parameters(parameters, patterns)
}

struct JsTool {
    definition: ToolDefinition,
    execute: Callback,
}

#[async_trait(?Send)]
impl Tool for JsTool {
    fn definition(&self) -> ToolDefinition {
        self.definition.clone()
    }

    async fn call(&self, args: JsonText, context: &ToolContext) -> Result<ToolOutput> {
        let input = json::object(|out| {
            out.field("args", args).field("callId", context.call_id).field("scopes", context.scopes.labels());
        });
        let (reporter, failure) = (context.reporter.clone(), Rc::new(Cell::new(None)));
        let noted = failure.clone();
        let on_report =
            move |json: &[u8]| pass_report(json, &reporter).map_err(|error| noted.set(Some(error))).is_ok();
        let task = self.execute.call_and_listen(&input, Some(Rc::new(on_report)));
        let reply = task.await.map_err(tool_error)?;
        // The call was ended there, so that no result comes without a label that was meant for it.
        failure.take().map_or(Ok(()), Err)?;
        Ok(match Document::parse(&reply) {
            Ok(envelope) => match ToolOutput::from_stored(envelope.root()) {
                output if output.is_error() => output,
                output => output.map_value(|value| with_held(value, envelope.root())),
            },
            Err(error) => ToolOutput::unusable(&error.to_string()),
        })
    }
}

fn pass_report(json: &[u8], reporter: &CallReporter) -> Result<()> {
    let Report { progress, cite, label } =
        read::from_text(&String::from_utf8_lossy(json), "", Code::HookFailed)?;
    reporter.label(&label.0);
    SourceJson::into_sources(cite).into_iter().for_each(|source| reporter.cite(source));
    progress.into_iter().for_each(|data| reporter.progress(JsonText::new(data)));
    Ok(())
}

fn tool_error(thrown: Thrown) -> Error {
    let code = Code::named(&thrown.code).unwrap_or(Code::HookFailed);
    Error::new(code, thrown.message).with_model_id(thrown.model)
}
