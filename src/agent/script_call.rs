//! A call whose argument is a script. `script_program` makes it a child of that call.

use std::rc::Rc;

use super::config::AgentConfig;
use crate::tool::Sandbox;

pub struct ScriptCall {
    /// That of the tool.
    pub name: String,
    pub code: String,
    pub sandbox: Rc<Sandbox>,
    /// That of the agent whose model wrote the script, since its hooks and time-outs hold for the script's calls.
    pub config: Rc<AgentConfig>,
}
