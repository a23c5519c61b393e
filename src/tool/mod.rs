//! Tools: what the model is told of them, and how one call is checked and run.

mod define;
mod outcome;
mod schedule;
mod schema;

pub use define::{check_output, define_tool};
pub use outcome::Outcome;
pub use schedule::{batches, run_together};
pub use schema::{Checker, Schema};

use std::rc::Rc;

use crate::error::{Handle, Result};
use crate::field::Field;
use crate::host::Millis;
use crate::json::{self, Raw, Writer};
use crate::message::{Args, ToolCall, Value};
use crate::scope::Scopes;
use crate::time::{before, deadline};

pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Schema,
    pub output: Option<Schema>,
    pub work: Work,
    pub approval: Approval,
    pub idempotent: bool,
    pub serial: bool,
    pub timeout: Option<Millis>,
    pub scopes: Scopes,
}

/// What running a tool means.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Function(Handle),
    /// An agent or a workflow, whose options this function gives.
    Child(Handle),
    Unfold,
    /// The run pauses until the caller supplies the result.
    Caller,
}

#[derive(Clone, Copy)]
pub enum Approval {
    Fixed(bool),
    Ask(Handle),
}

impl Tool {
    pub fn built_in(name: &str, description: &str, parameters: Schema, work: Work) -> Self {
        let (name, description, scopes) = (name.to_owned(), description.to_owned(), Scopes::default());
        Self {
            name,
            description,
            parameters,
            output: None,
            work,
            approval: Approval::Fixed(false),
            idempotent: true,
            serial: false,
            timeout: None,
            scopes,
        }
    }

    /// Reads a tool whose schemas [`define_tool`] has passed.
    pub fn read(field: &Field) -> Result<Self> {
        field.object(&[
            "name",
            "description",
            "parameters",
            "output",
            "execute",
            "needsApproval",
            "idempotent",
            "serial",
            "timeoutMs",
            "scope",
        ])?;
        let approval = field.get("needsApproval");
        Ok(Self {
            name: read_name(&field.get("name"))?,
            description: field.get("description").optional_text()?.unwrap_or_default(),
            parameters: Schema::read(&field.get("parameters"))?,
            output: Schema::read_optional(&field.get("output"))?,
            work: match field.get("execute").function()? {
                Some(function) if field.json.get("$isChild").is_true() => Work::Child(function),
                Some(function) => Work::Function(function),
                None => Work::Caller,
            },
            approval: match approval.as_function() {
                Some(function) => Approval::Ask(function),
                None => Approval::Fixed(approval.flag()?.unwrap_or_default()),
            },
            idempotent: field.get("idempotent").flag()?.unwrap_or_default(),
            serial: field.get("serial").flag()?.unwrap_or_default(),
            timeout: field.get("timeoutMs").duration()?,
            scopes: Scopes::read_option(&field.get("scope"))?,
        })
    }

    pub fn read_list(field: &Field) -> Result<Vec<Rc<Self>>> {
        let mut tools = Vec::new();
        field.each(&mut |item| {
            let tool = Self::read(item)?;
            if find(&tools, &tool.name).is_some() {
                return Err(item
                    .get("name")
                    .error(&format!("is \"{}\", as is an earlier tool's", tool.name)));
            }
            tools.push(Rc::new(tool));
            Ok(())
        })?;
        Ok(tools)
    }

    /// With the tool's own time-out, if it has one.
    fn own<'a>(&self, checker: Checker<'a>) -> Checker<'a> {
        Checker { timeout: self.timeout.unwrap_or(checker.timeout), ..checker }
    }

    /// Writes the fields that a model is shown. Each protocol has its own name for the schema.
    pub fn describe(&self, schema_key: &str, out: &mut Writer) {
        out.field("name", &self.name)
            .field("description", &self.description)
            .field(schema_key, Raw(&self.parameters.json));
    }

    /// The value that `execute` may be given, or what the model must correct.
    pub async fn check_args(&self, checker: Checker<'_>, args: &Args) -> std::result::Result<Value, String> {
        let outcome = match args.problem() {
            Some(problem) => Err(problem.to_owned()),
            None => self.parameters.check(self.own(checker), Value::new(args.to_object()), "args").await,
        };
        outcome
            .map_err(|problem| format!("Invalid arguments for {}, which was not run.\n{problem}", self.name))
    }

    pub async fn execute(
        &self,
        checker: Checker<'_>,
        execute: Handle,
        call: &ToolCall,
        args: &Value,
        scopes: &Scopes,
    ) -> Outcome {
        let input = json::object(|out| {
            out.field("args", args).field("callId", &call.id).field("scopes", scopes.labels());
        });
        let Checker { host, timeout } = self.own(checker);
        match before(host, deadline(host, timeout), host.call(execute, &input)).await {
            Some(Ok(reply)) => self.check_result(checker, Outcome::parse(&reply)).await,
            Some(Err(thrown)) => Outcome::error(&thrown.message),
            None => self.timed_out(timeout),
        }
    }

    pub fn timed_out(&self, timeout: Millis) -> Outcome {
        Outcome::error(&format!(
            "{} timed out after {timeout} ms. It may or may not have taken effect.",
            self.name
        ))
    }

    pub async fn check_result(&self, checker: Checker<'_>, outcome: Outcome) -> Outcome {
        let Some(schema) = self.output.as_ref().filter(|_| !outcome.is_error) else { return outcome };
        match schema.check(self.own(checker), outcome.value.clone(), "result").await {
            Ok(value) => Outcome { value, ..outcome },
            Err(problems) => Outcome::error(&format!(
                "{} ran, but its result does not fit its output schema.\n{problems}",
                self.name
            )),
        }
    }
}

pub fn find<'a>(tools: &'a [Rc<Tool>], name: &str) -> Option<&'a Rc<Tool>> {
    tools.iter().find(|tool| tool.name == name)
}

pub fn names(tools: &[Rc<Tool>]) -> String {
    let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// The names that every provider accepts.
pub fn is_legal_name(name: &str) -> bool {
    name.len() <= 64
        && name.bytes().next().is_some_and(|first| first.is_ascii_alphabetic() || first == b'_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

fn read_name(field: &Field) -> Result<String> {
    let name = field.text()?;
    if !is_legal_name(&name) {
        return Err(field.error(&format!(
            "is {}, but must start with a letter or _, and hold at most 64 letters, digits, _ and -",
            field.json.raw()
        )));
    }
    Ok(name)
}
