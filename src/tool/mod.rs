//! Tools: how they are defined, and how one call's arguments and result are checked.

mod agent_tool;
mod context;
mod definition;
mod failure;
mod parameters;
mod schema;
mod script;

pub use agent_tool::{Action, AgentTool, Sandbox, ToolSet};
pub use context::{CallReporter, ToolContext};
pub use definition::{Approval, Clearance, IfNotCleared, Tool, ToolDefinition};
pub use failure::{error_for_client, error_for_script, failed_with};
pub use parameters::{check_output, check_parameters};
pub use schema::{Issue, Schema, Validator};
pub use script::{Interpreter, Script, Turn, TurnOutcome};
