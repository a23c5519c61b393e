//! A run's input, from the caller through the `before_run` hooks to the history.

use std::rc::Rc;

use super::config::AgentConfig;
use super::hooks::{HookContext, HookName, RunPlan};
use super::imported::label_results;
use crate::error::{Code, Error, Result};
use crate::history::{Block, RunStart};
use crate::message::{Assistant, Message};
use crate::run::LaneRun;
use crate::scope::Scopes;

/// Records the run's start, on `input` as the hooks leave it.
pub async fn start_on(
    run: &LaneRun,
    config: &AgentConfig,
    input: Vec<Message>,
    mut start: RunStart,
) -> Result<()> {
    let mut plan = RunPlan { input, ..RunPlan::default() };
    label_results(&mut plan.input, &run.branch(), &config.tools);
    for hooks in config.hooks.with(HookName::BeforeRun) {
        // The labels are read before the hook, so that it cannot take one off.
        let context = HookContext { scopes: all_labels(run, &plan.input, &start.scopes) };
        run.record_labels_for_parent(&context.scopes);
        hooks.plan_run(&mut plan, &context).await?;
        if std::mem::take(&mut plan.is_changed) {
            start.scopes = context.scopes;
            label_results(&mut plan.input, &run.branch(), &config.tools);
        }
        if plan.block.is_some() {
            break;
        }
    }

    let RunPlan { input, sources, block, .. } = plan;
    start.sources = sources;
    if let Some(answer) = block {
        start.scopes = all_labels(run, &input, &start.scopes);
        start.block = Some(Rc::new(Block { input, answer: Assistant::saying(answer) }));
        return record_block(run, start);
    }
    if input.is_empty() && run.branch().last_message().is_none() {
        return Err(Error::new(Code::InvalidInput, "input has no message, and neither has the context"));
    }
    run.record_start(input, start)
}

fn record_block(run: &LaneRun, start: RunStart) -> Result<()> {
    if run.is_top() {
        // What was steered adds to the input, so it goes with that.
        run.state().end_steering();
    }
    run.record_start(Vec::new(), start)
}

fn all_labels(run: &LaneRun, input: &[Message], run_scopes: &Scopes) -> Scopes {
    let mut scopes = run.branch().scopes();
    input.iter().for_each(|message| scopes.add(&message.scopes));
    scopes.add(run_scopes);
    scopes
}
