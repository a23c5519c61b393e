//! One step's request: what it asks with, and the reply that it records.

use super::background::{model_with_begun_reply, warn_of_lost_reply};
use super::config::{AgentConfig, check_prices, check_tool_choice};
use super::fold::{fold, is_due_to_fold};
use super::hooks::{HookName, StepPlan};
use super::observer::{Purpose, StepObserver};
use super::output::{read_output, repair_prompt, schema_for};
use super::shorten::Shortener;
use crate::error::{Code, Error, Result, invalid_config};
use crate::event::{Event, Warning, WarningCode};
use crate::history::{ProviderReport, ReplyInfo};
use crate::message::{FinishReason, JsonText, Message, Role, SharedMessage, Source};
use crate::model::{Chain, ModelReply};
use crate::run::{LaneRun, StoreNeedSearch};
use crate::scope::Scopes;
use crate::wire::{ChatRequest, Reply, ToolChoice};

/// What the loop must know of a reply that is now in the history.
pub struct RecordedReply {
    pub has_calls: bool,
    /// Its value, if it was checked against the output schema.
    pub output: Option<JsonText>,
}

/// A reply, with its value if there is an output schema.
type ValidReply<'a> = (ModelReply<'a>, Option<JsonText>);

/// The agent's settings for the step with this number, as `before_step` leaves them.
pub async fn plan_step(run: &LaneRun, config: &AgentConfig, step: u64) -> Result<StepPlan> {
    let mut plan = StepPlan {
        step,
        branch: run.branch(),
        models: Vec::new(),
        system: config.system.clone(),
        tools: config.tools.clone(),
        // Forced at every step, a choice would never let the model answer.
        tool_choice: config.tool_choice.clone().filter(|choice| step == 1 || !choice.is_forced()),
        extra_messages: Vec::new(),
        sources: Vec::new(),
        stops: false,
    };
    if config.hooks.has(HookName::BeforeStep) {
        let mut context = config.hook_context(run);
        for hooks in config.hooks.with(HookName::BeforeStep) {
            hooks.before_step(&mut plan, &context).await?;
            if plan.stops {
                break;
            }
            plan.extra_messages.iter().for_each(|message| context.scopes.add(&message.scopes));
        }
        let add_tools = |search: &mut _| plan.tools.find_store_needs(!run.is_top(), search);
        run.refuse_store_needs(&|| Ok(StoreNeedSearch::run(&add_tools)?.needs))?;
    }
    plan.tools = config.with_built_in_tools(plan.tools)?;
    Ok(plan)
}

/// Asks for a reply and records it, folding first if the history is too long. `None` if the budget runs out.
pub async fn ask_model(
    run: &LaneRun,
    config: &AgentConfig,
    plan: &StepPlan,
) -> Result<Option<RecordedReply>> {
    let tools = plan.callable_tools();
    let chain = config.chain(if plan.models.is_empty() { config.step_role(&tools) } else { &plan.models })?;
    check_prices(&chain, run.has_cost_budget())?;
    check_tool_choice(plan.tool_choice.as_ref(), &plan.tools)?;

    check_extra_messages(run, &plan.extra_messages)?;
    let mut provider_tool_scopes = Scopes::default();
    chain.iter().for_each(|model| provider_tool_scopes.add(&model.provider_tool_scopes()));
    run.state().check_labels(&provider_tool_scopes)?;

    let mut request = make_request(run, config, plan);
    if is_due_to_fold(run, config, &request) {
        fold(run, config).await?;
        if run.is_over_budget() {
            return Ok(None);
        }
        request = make_request(run, config, plan);
    }
    let mut scopes = request.scopes();
    let resumed = model_with_begun_reply(run, &chain, &request);
    let first = resumed.unwrap_or(config.router(run.host()).first_choice(&chain, &request, &scopes)?);
    run.emit(Event::StepStart {
        step: plan.step,
        model: first.id().to_owned(),
        scopes: scopes.clone(),
        provider_tool_scopes,
    });

    if resumed.is_none() {
        warn_of_lost_reply(run, first);
    }

    let progress = run.progress();
    let mut sources = if progress.steps == 0 { progress.start.sources.clone() } else { Vec::new() };
    sources.extend_from_slice(&plan.sources);
    run.emit_all(Event::of_sources(&sources, None));

    let started = run.host().date();
    let observer = StepObserver::new(run, config, scopes.clone(), Purpose::Reply(&sources));
    let Some((ModelReply { reply, model, spend }, output)) =
        ask_until_it_fits(run, config, plan, &observer, &chain, request).await?
    else {
        return Ok(None);
    };

    let Reply { message, finish, sources: found, provider_calls, response, .. } = reply;
    let call_scopes = message.calls.iter().map(|call| tools.scopes_of(&call.name)).collect();
    let model = model.id().to_owned();
    let provider = ProviderReport { calls: provider_calls, source_count: found.len(), response };
    let info = ReplyInfo { model, spend, finish, is_partial: false, started, call_scopes, provider };
    let has_calls = !message.calls.is_empty();
    scopes.add(&reply.scopes);
    observer.accept();
    run.emit_all(Event::of_sources(&found, None));
    let sources = [sources.as_slice(), &found].concat();
    run.record_reply(Message { role: Role::Assistant(message), scopes, sources }, info);
    Ok(Some(RecordedReply { has_calls, output }))
}

/// They pass no rule of the history, so this sees to what those rules would.
fn check_extra_messages(run: &LaneRun, messages: &[Message]) -> Result<()> {
    for message in messages {
        if message.result().is_some() || !message.calls().is_empty() {
            return Err(invalid_config(
                "beforeStep().extraMessages can hold neither a tool call nor a result",
            ));
        }
        run.state().check_labels(&message.scopes)?;
        run.record_labels_for_parent(&message.scopes);
    }
    Ok(())
}

fn make_request(run: &LaneRun, config: &AgentConfig, plan: &StepPlan) -> ChatRequest {
    let last_finish = run.progress().last_reply.map(|(_, info)| info.finish);
    let continues_reply = last_finish == Some(FinishReason::Unfinished);
    let mut messages: Vec<_> = plan.system.clone().into_iter().chain(run.branch().messages()).collect();
    // A provider goes on with a paused reply only if that is the last message.
    let lasting_count =
        messages.len().saturating_sub(usize::from(continues_reply && !plan.extra_messages.is_empty()));
    for (index, extra) in plan.extra_messages.iter().enumerate() {
        messages.insert(lasting_count + index, SharedMessage::new(extra.clone()));
    }
    ChatRequest {
        transient_count: messages.len() - lasting_count,
        messages,
        tools: plan.tools.all().iter().map(|tool| tool.description().clone()).collect(),
        tool_choice: plan.tool_choice.clone(),
        generation: config.generation.clone(),
        output_schema: config.output.as_ref().map(|schema| schema.json().clone()),
        run_scopes: run.run_scopes(),
        continues_reply,
        is_step: true,
        provider_tools: Vec::new(),
    }
}

/// A request that overflows is folded once, and then has its longest messages shortened. If neither can be done, the
/// provider's failure stands. `None` if the budget runs out.
async fn ask_until_it_fits<'a>(
    run: &'a LaneRun,
    config: &AgentConfig,
    plan: &StepPlan,
    observer: &StepObserver<'a>,
    chain: &'a Chain,
    mut request: ChatRequest,
) -> Result<Option<ValidReply<'a>>> {
    let (Some(folding), Some(first)) = (&config.folding, chain.first()) else {
        return ask_until_valid(run, config, observer, chain, request).await;
    };
    let mut shortener = Shortener::new(first.key(), folding.has_unfold_tool);
    for attempt in 1.. {
        let mut sent = request.clone();
        if shortener.apply(sent.messages.get_mut(..request.lasting_count()).unwrap_or_default()) {
            let message = "long messages were shortened, since the request did not fit the model's window";
            run.warn(Warning::new(WarningCode::ContentShortened, message), first.id());
        }
        let error = match ask_until_valid(run, config, observer, chain, sent.clone()).await {
            Err(error) if error.code() == Code::ContextOverflow => error,
            Ok(Some(valid)) => {
                shortener.remember();
                return Ok(Some(valid));
            }
            other => return other,
        };
        let folded = if attempt == 1 { fold(run, config).await } else { Ok(false) };
        match folded {
            Ok(true) => request = make_request(run, config, plan),
            // A model that gives no whole summary may never give one, and shortening needs none.
            Err(failure) if failure.code() != Code::InvalidResponse => return Err(failure),
            _ if run.is_over_budget() => break,
            _ if shortener.tighten(sent.messages.get(..sent.lasting_count()).unwrap_or_default()) => {}
            _ => return folded.and(Err(error)),
        }
        let model = error.model().unwrap_or_default().to_owned();
        run.emit(Event::Retry { error, attempt, model, delay_ms: 0 });
        if run.is_over_budget() {
            break;
        }
    }
    Ok(None)
}

/// Asks until the reply fits the output schema, if there is one, and gives the reply with its value. An invalid reply
/// and its problems go into the next request, and never into the history. `None` if the budget runs out.
async fn ask_until_valid<'a>(
    run: &'a LaneRun,
    config: &AgentConfig,
    observer: &StepObserver<'a>,
    chain: &'a Chain,
    mut request: ChatRequest,
) -> Result<Option<ValidReply<'a>>> {
    // What the provider's tools brought into an invalid reply is in all that follows it.
    let (mut gained, mut found) = (Scopes::default(), Vec::<Source>::new());
    for attempt in 1.. {
        let Some(mut answer) = observer.ask(chain, &request).await? else { break };
        gained.add(&answer.reply.scopes);
        answer.reply.scopes.clone_from(&gained);
        // A repair may use no tool, so the sources are those of the first reply that has any.
        if found.is_empty() {
            found.clone_from(&answer.reply.sources);
        }
        answer.reply.sources.clone_from(&found);
        let Some(schema) = schema_for(config, &answer.reply) else { return Ok(Some((answer, None))) };
        let problems = match read_output(run, config, schema, &answer.reply.message.text, answer.model).await
        {
            Ok(output) => return Ok(Some((answer, Some(output)))),
            Err(problems) => problems,
        };

        observer.discard();
        run.record_labels_for_parent(&gained);
        request.run_scopes.add(&gained);
        let model = answer.model.id();
        let error =
            Error::new(Code::InvalidOutput, format!("the reply does not fit: {problems}")).with_model(model);
        if attempt >= config.retry.attempts {
            return Err(error);
        }
        run.emit(Event::Retry { error, attempt, model: model.to_owned(), delay_ms: 0 });
        if run.is_over_budget() {
            break;
        }
        request.messages.push(SharedMessage::new(Message::new(Role::Assistant(answer.reply.message))));
        request.messages.push(SharedMessage::new(Message::user(repair_prompt(&problems, schema))));
        request.tool_choice = Some(ToolChoice::None);
        if request.transient_count > 0 {
            request.transient_count += 2;
        }
    }
    Ok(None)
}
