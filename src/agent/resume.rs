//! Takes a run up again, from nothing but its entries.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::child::describe_child;
use super::{Desk, Program};
use crate::context::{Answer, Body, Branch, CallState, Context, Decision, Lane, Phase, Terms};
use crate::error::{Code, Error, Result};
use crate::field::Field;
use crate::host::Host;
use crate::json::Kind;
use crate::tool::{self, Work};

/// How often a run is taken up after crashes with no progress between them.
const MAX_FRUITLESS_RESUMES: usize = 3;

/// The caller's answers, each with the lane of its call.
pub type Answers = Vec<(Lane, Rc<Decision>)>;

/// Reads `{ decisions, results }`. Every id must be pending, or none is used.
pub fn read_answers(field: &Field, context: &Context) -> Result<Answers> {
    let pending = context.pending();
    let mut answers = Answers::new();
    for (key, is_decision) in [("decisions", true), ("results", false)] {
        field.get(key).each_member(&mut |id, given| {
            let Some((lane, waiting)) = pending.iter().find(|(_, waiting)| waiting.id == id) else {
                return Err(given.error("names no pending call: the id is unknown, or was used"));
            };
            if waiting.needs_approval != is_decision {
                return Err(given.error(if is_decision {
                    "waits for a result"
                } else {
                    "waits for a decision"
                }));
            }
            let answer =
                if is_decision { read_decision(given)? } else { Answer::Result(given.json.to_json()) };
            answers.push((
                lane.clone(),
                Rc::new(Decision { id: id.to_owned(), call_id: waiting.call.id.clone(), answer }),
            ));
            Ok(())
        })?;
    }
    Ok(answers)
}

fn read_decision(field: &Field) -> Result<Answer> {
    let is_long = field.json.kind() == Kind::Object;
    if is_long {
        field.object(&["approved", "reason"])?;
    }
    let approved = if is_long { field.get("approved") } else { *field };
    match approved.flag()?.ok_or_else(|| approved.expected("true or false"))? {
        true => Ok(Answer::Approved),
        false => Ok(Answer::Denied(field.get("reason").optional_text()?.unwrap_or_default())),
    }
}

impl Desk {
    /// Goes on with a run that was paused or cut by a crash, under the terms that it had. After one that
    /// ended, starts another on the same input, under `fresh` terms.
    pub fn take_up(&self, fresh: Terms, answers: Answers) {
        let Terms { mut scopes, input_start, input, .. } = self.branch().progress().terms;
        if self.branch().progress().phase == Phase::Ended {
            scopes.add(&fresh.scopes);
            self.close_calls();
            self.record(Body::RunStart(Rc::new(Terms { scopes, input_start, input, ..fresh })));
        } else {
            self.record(Body::RunResume(fresh.scopes));
        }
        for (lane, decision) in answers {
            self.session.context.borrow_mut().push(&lane, Body::Decision(decision), self.host());
        }
    }

    /// A run that takes its process down each time must not be resumed for ever.
    pub fn check_crashes(&self) -> Result<()> {
        let branch = self.branch();
        let is_progress = |body: &Body| {
            body.message().is_some() || matches!(body, Body::RunPause | Body::RunEnd | Body::StepOutput(_))
        };
        let since = branch.all_entries().take_while(|entry| !is_progress(&entry.body));
        let resumes =
            since.filter(|entry| entry.lane.is_main() && matches!(entry.body, Body::RunResume(_))).count();
        if self.is_top() && resumes > MAX_FRUITLESS_RESUMES {
            let message =
                format!("the run crashed again after each of {MAX_FRUITLESS_RESUMES} resumes, and was ended");
            return Err(Error::new(Code::LimitExceeded, message));
        }
        Ok(())
    }
}

impl Program {
    /// Fails unless every call that waits, at any depth, still has its tool.
    pub(super) fn check_tools<'a>(
        &'a self,
        host: &'a dyn Host,
        branch: Branch,
    ) -> LocalBoxFuture<'a, Result<()>> {
        let check = async move {
            let missing = |what: &str| {
                Error::new(Code::InvalidConfig, format!("the run cannot go on without {what}: pass it again"))
            };
            let children = branch.unfinished_children();
            let settings = match self {
                Self::Agent(settings) => settings,
                Self::Workflow(workflow) => {
                    for child in children {
                        let step = workflow
                            .agent_at(&child.key)
                            .ok_or_else(|| missing(&format!("the step at {}", child.key)))?;
                        if let Some(settings) = step {
                            Self::Agent(settings)
                                .check_tools(host, branch.in_lane(child.lane.clone()))
                                .await?;
                        }
                    }
                    return Ok(());
                }
            };
            for open in branch.open_calls() {
                let child = children.iter().find(|child| child.id == open.call.id);
                let work = tool::find(&settings.tools, &open.call.name).map(|tool| tool.work);
                let is_waiting = matches!(open.state, CallState::Pending(_) | CallState::Decided(..));
                match (child, work) {
                    (Some(child), Some(Work::Child(describe))) => {
                        describe_child(host, describe)
                            .await?
                            .check_tools(host, branch.in_lane(child.lane.clone()))
                            .await?;
                    }
                    (None, work) if work.is_some() || !is_waiting => {}
                    _ => return Err(missing(&format!("the tool \"{}\"", open.call.name))),
                }
            }
            Ok(())
        };
        check.boxed_local()
    }
}
