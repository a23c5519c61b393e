//! The calls of one step, or of a script. Each goes through its tool's clearance, validation, `before_tool`, its
//! approval, the tool and `after_tool`, and gets one result. How far it has come is in the history, so a resumed run
//! goes on from there.

use std::cell::Cell;
use std::rc::Rc;

use futures::FutureExt;

use super::before_tool::{CheckedArgs, denial, pass_hooks};
use super::config::AgentConfig;
use super::hooks::{HookContext, HookName};
use super::script_call::ScriptCall;
use super::unfold::{result_entry, unfold};
use crate::error::{Code, Result};
use crate::event::{Event, RunResult, Status, Trace};
use crate::history::{
    Answer, CallStart, CallState, EntryKind, OpenCall, UnfinishedChildren, Wait, fresh_call_id,
};
use crate::host::Millis;
use crate::json::Document;
use crate::message::{
    Args, JsonText, Message, Role, SharedMessage, Source, ToolCall, ToolOutput, ToolResult,
};
use crate::run::{
    LaneRun, Program, StoreNeedSearch, abort_child, end_child, finish_metering, life_cycle, open_child,
};
use crate::scope::Scopes;
use crate::tool::{Action, AgentTool, CallReporter, Tool, ToolContext, ToolSet, failed_with};
use crate::wait::{self, FOREVER, within};

#[derive(PartialEq)]
pub enum CallsEnd {
    AllAnswered,
    SomeWait,
}

/// What the calls of a step share.
struct StepCalls<'a> {
    run: &'a LaneRun,
    config: &'a Rc<AgentConfig>,
    tools: &'a ToolSet,
    /// The step's sub-agents that began before the run was resumed.
    begun: UnfinishedChildren,
    is_waiting: Cell<bool>,
}

/// One call on its way. Each stage gives its result, or `None` if it waits for the caller.
struct Call<'a> {
    step: &'a StepCalls<'a>,
    open: &'a OpenCall,
    tool: &'a AgentTool,
    /// The labels of its result. They gain those of what the core itself reads for the call, and the tool's own.
    scopes: Scopes,
    sources: Vec<Source>,
}

/// Runs the calls at once, except that a serial call overlaps no other.
pub async fn run_calls(
    run: &LaneRun,
    config: &Rc<AgentConfig>,
    tools: &ToolSet,
    calls: &[OpenCall],
) -> Result<CallsEnd> {
    let is_resumed = calls.iter().any(|open| matches!(open.state, CallState::Started(_)));
    let begun = if is_resumed { run.branch().unfinished_children() } else { UnfinishedChildren::default() };
    let step = StepCalls { run, config, tools, begun, is_waiting: Cell::new(false) };
    let is_serial = |open: &OpenCall| config.is_serial_call(tools, &open.call.name);
    for batch in calls.chunk_by(|earlier, later| !is_serial(earlier) && !is_serial(later)) {
        wait::all(batch.iter().map(|open| step.run_call(open).boxed_local()).collect()).await?;
        if config.is_serial && step.is_waiting.get() {
            break;
        }
    }
    Ok(if step.is_waiting.get() { CallsEnd::SomeWait } else { CallsEnd::AllAnswered })
}

impl StepCalls<'_> {
    async fn run_call(&self, open: &OpenCall) -> Result<()> {
        let name = &open.call.name;
        let mut scopes = open.scopes.clone();
        scopes.add(&self.run.run_scopes());
        scopes.add(&self.tools.scopes_of(name));
        match self.tools.get(name) {
            Some(tool) => {
                let mut call = Call { step: self, open, tool, scopes, sources: Vec::new() };
                match call.advance().await? {
                    Some(output) => self.record_result(&open.call, output, call.scopes, call.sources),
                    None => self.is_waiting.set(true),
                }
            }
            None => match self.without_tool(open) {
                Some(output) => self.record_result(&open.call, output, scopes, Vec::new()),
                None => self.is_waiting.set(true),
            },
        }
        // A sub-agent's request may fail a hook of this run. One that a time-out has cut is only now reported.
        finish_metering(self.run).await?;
        self.run.flush().await
    }

    /// The result of a call whose tool is missing. `None` while it, or a call of its child, has yet to be denied.
    fn without_tool(&self, open: &OpenCall) -> Option<ToolOutput> {
        if let Some(child) = self.begun.get(&open.call.id).map(|child| self.run.of_child(child)) {
            if !child.pending().is_empty() {
                return None;
            }
            abort_child(&child);
        }
        Some(match &open.state {
            CallState::Pending(_) => return None,
            CallState::Decided(_, decision) if let Answer::Denied(reason) = &decision.answer => {
                denial(reason)
            }
            CallState::Decided(..) | CallState::Started(_) => ToolOutput::error(open.closing_text()),
            CallState::Queued => ToolOutput::error(&format!(
                "There is no tool named \"{}\". The tools are: {}.",
                open.call.name,
                self.tools.names()
            )),
        })
    }

    fn record_result(&self, call: &ToolCall, output: ToolOutput, scopes: Scopes, sources: Vec<Source>) {
        let is_for_script = self.run.progress().start.is_script;
        let content = output.content(is_for_script);
        let result = ToolResult { call_id: call.id.clone(), content, is_error: output.is_error() };
        let message = Message { role: Role::Tool(result), scopes, sources };
        // What `unfold` gives is a bounded piece already.
        let is_unfolded = self.tools.get(&call.name).is_some_and(|it| matches!(it.action(), Action::Unfold));
        self.run.record(if is_for_script || is_unfolded {
            EntryKind::Message(SharedMessage::new(message), None)
        } else {
            result_entry(self.config, message)
        });
        self.run.emit(Event::ToolResult { call: call.clone(), output });
    }
}

impl Call<'_> {
    async fn advance(&mut self) -> Result<Option<ToolOutput>> {
        // A child knows where it stands, so resuming it repeats nothing.
        let may_repeat = self.tool.definition().is_idempotent
            || matches!(self.tool.action(), Action::RunChild(_) | Action::RunScript(_));
        // Asked at each stage, since a run can be resumed with other tools than it began with.
        let uncleared = self.tool.check_clearance(&self.open.args_scopes);
        let (args, approval) = match &self.open.state {
            CallState::Queued => match uncleared {
                Ok(uncleared) => return self.admit(uncleared).await,
                Err(refusal) => return Ok(Some(refusal)),
            },
            CallState::Pending(_) => return Ok(None),
            CallState::Decided(wait, decision) => match &decision.answer {
                Answer::Approved => match uncleared {
                    Ok(labels) if labels.beyond(&wait.scopes).is_none() => {
                        (&wait.args, Some(decision.id.as_str()))
                    }
                    Ok(labels) => return self.wait(wait.args.clone(), Some(labels)).await,
                    Err(refusal) => return Ok(Some(refusal)),
                },
                Answer::Denied(reason) => return Ok(Some(denial(reason))),
                Answer::Result(stored) => {
                    let output = self.check_output(ToolOutput::parse_stored(stored)).await;
                    return self.after_tool(&self.with_args(&wait.args), output).await.map(Some);
                }
            },
            CallState::Started(start) if may_repeat && uncleared.is_ok() => {
                (start.args.as_ref().unwrap_or(&self.open.call.args), None)
            }
            CallState::Started(_) => return Ok(Some(ToolOutput::error(self.open.closing_text()))),
        };
        // Stored arguments pass no hook again. They are validated only to get the schema's value of them.
        let call = self.with_args(args);
        match self.check_args(call.clone()).await {
            Ok(args) => self.execute(&call, args, approval).await,
            Err(refusal) => Ok(Some(refusal)),
        }
    }

    /// The checks that a new call must pass before it runs. A person must clear its tool for `uncleared`.
    async fn admit(&mut self, uncleared: Scopes) -> Result<Option<ToolOutput>> {
        let mut call = self.open.call.clone();
        let chain = self.step.config.hooks.with(HookName::BeforeTool);
        let args =
            pass_hooks(&chain, &mut call, &self.hook_context(), &|call| self.check_args(call).boxed_local())
                .await?;
        match args {
            Err(refusal) => Ok(Some(refusal)),
            Ok(args) if !uncleared.is_empty() || self.tool.needs_approval(&args).await? => {
                self.wait(call.args, Some(uncleared)).await
            }
            Ok(args) => self.execute(&call, args, None).await,
        }
    }

    /// `approval` is the pending id under which the call was approved.
    async fn execute(
        &mut self,
        call: &ToolCall,
        args: JsonText,
        approval: Option<&str>,
    ) -> Result<Option<ToolOutput>> {
        let run = self.step.run;
        if let Action::WaitForResult = self.tool.action() {
            return self.wait(call.args.clone(), None).await;
        }
        let changed = Some(&call.args).filter(|args| **args != self.open.call.args).cloned();
        let start =
            CallStart { call_id: call.id.clone(), args: changed, approval: approval.map(str::to_owned) };
        run.record(EntryKind::CallStart(Rc::new(start)));
        run.flush().await?;
        run.trace(|_| Trace::CallStart(call.clone()));
        let output = match self.tool.action() {
            Action::Call(tool) => Some(self.call_tool(&**tool, args).await),
            Action::RunChild(source) => self.run_child(source(), text_argument(call, "input")).await?,
            Action::RunScript(sandbox) => {
                let (code, config) = (text_argument(call, "code"), self.step.config.clone());
                let name = call.name.clone();
                let script = ScriptCall { name, code: code.clone(), sandbox: sandbox.clone(), config };
                self.run_child(Ok(Rc::new(script)), code).await?
            }
            Action::Unfold => Some(unfold(run, self.step.config, call, &mut self.scopes).await?),
            Action::WaitForResult => None,
        };
        let Some(output) = output else { return Ok(None) };
        self.after_tool(call, output).await.map(Some)
    }

    async fn call_tool(&mut self, tool: &dyn Tool, args: JsonText) -> ToolOutput {
        let reporter = CallReporter::new(self.step.run, &self.open.call);
        let context = ToolContext { call_id: &self.open.call.id, scopes: &self.scopes, reporter };
        let outcome = within(&**self.step.run.host(), self.timeout(), tool.call(args, &context)).await;
        let (labels, sources) = context.reporter.take();
        self.scopes.add(&labels);
        self.sources = sources;
        match outcome {
            Some(Ok(output)) => self.check_output(output).await,
            // The tool ran an agent itself.
            Some(Err(error)) if error.model().is_some() => failed_with(self.tool.name(), &error),
            Some(Err(error)) => ToolOutput::error(error.message()),
            None => self.tool.timed_out(self.timeout()),
        }
    }

    /// Runs a sub-agent or a script. The parent's model sees only the answer. `None` if the child paused.
    async fn run_child(
        &mut self,
        program: Result<Rc<dyn Program>>,
        input: String,
    ) -> Result<Option<ToolOutput>> {
        let (StepCalls { run, config, begun, .. }, name) = (self.step, self.tool.name());
        let child = match open_child(run, begun, Some(&self.open.call.id), "", name) {
            Ok(child) => child,
            Err(error) => return Ok(Some(ToolOutput::error(error.message()))),
        };
        let work = async {
            let program = program?;
            program.check()?;
            run.refuse_store_needs(&|| {
                Ok(StoreNeedSearch::run(&|search| program.find_store_needs(true, search))?.needs)
            })?;
            life_cycle::run_child(program, &child, JsonText::string(&input), self.scopes.clone()).await
        };
        // Its requests and tools have time-outs of their own, so it gets none unless one was asked for. A script's
        // calls are the agent's own, so the agent's time-out is for each of them.
        let is_script = matches!(self.tool.action(), Action::RunScript(_));
        let timeout = self.tool.definition().timeout.or(config.tool_timeout.filter(|_| !is_script));
        let timeout = timeout.unwrap_or(FOREVER);
        let outcome = within(&**run.host(), timeout, work).await;
        // Even its failure may tell of what it saw.
        self.scopes.add(&child.all_scopes());
        let with_calls = |problem: &str| {
            let calls = if is_script { child.script_log().describe_calls() } else { String::new() };
            ToolOutput::error(&(problem.to_owned() + &calls))
        };
        let Some(outcome) = outcome else {
            abort_child(&child);
            return Ok(Some(with_calls(&self.tool.timed_out(timeout).value().to_plain_text())));
        };
        end_child(&child, &outcome);
        Ok(Some(match outcome {
            Ok(RunResult { status: Status::Paused, .. }) => return Ok(None),
            Ok(RunResult { is_blocked: true, text, .. }) => {
                ToolOutput::error(format!("The input to {name} was blocked. {text}").trim_end())
            }
            Ok(RunResult { status: Status::Completed, output, text, .. }) => {
                let answer =
                    output.map_or_else(|| JsonText::string(&text), |it| JsonText::new(it.into_string()));
                self.check_output(ToolOutput::new(answer)).await
            }
            Ok(result) => {
                ToolOutput::error(&format!("{name} stopped without an answer: {}", result.status.name()))
            }
            Err(error) if is_script && error.code() == Code::ToolFailed => with_calls(error.message()),
            // The store is the whole run's, and so are the hooks that a script's calls pass.
            Err(error) if is_script || matches!(error.code(), Code::Store | Code::ContextBusy) => {
                return Err(error);
            }
            Err(error) => failed_with(name, &error),
        }))
    }

    async fn after_tool(&self, call: &ToolCall, mut output: ToolOutput) -> Result<ToolOutput> {
        for hooks in self.step.config.hooks.with(HookName::AfterTool) {
            let changed = hooks.after_tool(call, output, &self.hook_context()).await;
            output = changed.inspect_err(|_| self.step.run.record_labels_for_parent(&self.scopes))?;
        }
        Ok(output)
    }

    /// Waits for an approval that clears the tool for `approval`, or without that for a result.
    async fn wait(&self, args: Args, approval: Option<Scopes>) -> Result<Option<ToolOutput>> {
        let run = self.step.run;
        let (call_id, name) = (self.open.call.id.clone(), fresh_call_id(run.host().random()));
        let needs_approval = approval.is_some();
        let wait =
            Rc::new(Wait { name, call_id, args, needs_approval, scopes: approval.unwrap_or_default() });
        run.record(EntryKind::Wait(wait.clone()));
        // The reader may show the id at once, so it must outlast a crash by then.
        run.flush().await?;
        let open = OpenCall { state: CallState::Pending(wait), ..self.open.clone() };
        let pending = run.state().history().as_pending(&open);
        if let Some(pending) = pending.filter(|_| needs_approval) {
            run.emit(Event::ApprovalRequest(pending));
        }
        Ok(None)
    }

    async fn check_args(&self, call: ToolCall) -> CheckedArgs {
        self.tool.check_args(&call.args, self.step.run.host(), self.timeout()).await
    }

    fn check_output(&self, output: ToolOutput) -> impl Future<Output = ToolOutput> {
        self.tool.check_output(output, self.step.run.host(), self.timeout())
    }

    fn timeout(&self) -> Millis {
        self.tool.definition().timeout.unwrap_or(self.step.config.call_timeout())
    }

    fn hook_context(&self) -> HookContext {
        HookContext { scopes: self.scopes.clone() }
    }

    fn with_args(&self, args: &Args) -> ToolCall {
        ToolCall { args: args.clone(), ..self.open.call.clone() }
    }
}

fn text_argument(call: &ToolCall, name: &str) -> String {
    Document::trusted(&call.args).root().get(name).text().into_owned()
}
