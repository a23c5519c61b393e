//! An agent's options, and a run's, which are laid over them.

use std::rc::Rc;

use futures::FutureExt;
use serde::Deserialize;

use super::bridge::Callback;
use super::definitions::read_shared;
use super::hooks::{HooksOption, ToolChoiceOption};
use super::model_choice::{ChainOption, ModelsOption};
use super::schema::SchemaOptions;
use super::tool::ToolsOption;
use crate::agent::{AgentConfig, Folding};
use crate::error::{Code, Result};
use crate::host::AsyncFn;
use crate::json;
use crate::message::SharedMessage;
use crate::read::{self, Amount, CostJson, Count, Duration, Name, Number};
use crate::scope::ScopeOption;
use crate::tool::Schema;
use crate::usage::Budget;
use crate::wait;
use crate::wire::{Effort, Generation};

#[derive(Deserialize)]
struct AgentOptions {
    #[serde(rename = "...")]
    settings: Settings,
    #[serde(rename = "name")]
    _name: Option<String>,
    models: Option<ModelsOption>,
}

/// The options that both an agent and a run may have. An option that is not set leaves the config as it is, so a run
/// that sets one time-out keeps the agent's others.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    model: Option<ChainOption>,
    roles: Option<RolesOptions>,
    system: Option<SystemPrompt>,
    tools: Option<ToolsOption>,
    tool_choice: Option<ToolChoiceOption>,
    scheduling: Option<Scheduling>,
    max_steps: Option<Count>,
    temperature: Option<Number>,
    top_p: Option<Number>,
    stop_sequences: Option<Vec<String>>,
    seed: Option<u64>,
    max_tokens: Option<Count>,
    reasoning: Option<Effort>,
    output: Option<OutputSchema>,
    partials: Option<bool>,
    budget: Option<BudgetOptions>,
    scope: ScopeOption,
    timeouts: Option<TimeoutOptions>,
    retry: Option<RetryOptions>,
    fold: Option<FoldOptions>,
    hooks: Option<HooksOption>,
    keep_partial: Option<bool>,
    full_history: Option<bool>,
    #[serde(rename = "$inputId")]
    input_id: Option<String>,
    #[serde(rename = "$isFromServer")]
    is_from_server: bool,
    #[serde(rename = "$isShortOfMemory")]
    is_short_of_memory: bool,
    #[serde(rename = "$isBudgetCurrent")]
    is_budget_current: bool,
}

#[derive(Deserialize)]
struct RolesOptions {
    text: Option<ChainOption>,
    tools: Option<ChainOption>,
    summary: Option<ChainOption>,
    embed: Option<ChainOption>,
}

/// Made once, so that all runs share its encoding.
#[derive(Deserialize)]
#[serde(from = "String")]
struct SystemPrompt(Option<SharedMessage>);

#[derive(Deserialize)]
#[serde(from = "SchemaOptions")]
struct OutputSchema(Schema);

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Scheduling {
    Parallel,
    Serial,
}

#[derive(Deserialize)]
pub struct BudgetOptions {
    tokens: Option<u64>,
    cost: Option<CostJson>,
}

#[derive(Deserialize)]
struct TimeoutOptions {
    #[serde(rename = "firstByteMs")]
    first_byte: Option<Duration>,
    #[serde(rename = "idleMs")]
    idle: Option<Duration>,
    #[serde(rename = "toolMs")]
    tool: Option<Duration>,
    #[serde(rename = "runMs")]
    run: Option<Duration>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RetryOptions {
    attempts: Option<Count>,
    initial_ms: Option<Amount<0>>,
    max_ms: Option<Amount<0>>,
    window_ms: Option<Amount<0>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FoldOptions {
    at_tokens: Option<Count>,
    keep_steps: Option<u64>,
    max_result_chars: Option<Count>,
    unfold_tool: Option<bool>,
    summarize: Option<Callback>,
}

/// The config of one run of the agent whose options are `json`. Registries are read as they are now.
pub fn read_agent(json: &str, run: Option<&Settings>) -> Result<AgentConfig> {
    let agent = read_shared::<AgentOptions, _>(json, "", Ok)?;
    let mut config = AgentConfig::default();
    if let Some(models) = &agent.models {
        config.registry = models.current()?;
    }
    for settings in [&agent.settings].into_iter().chain(run) {
        settings.apply(&mut config)?;
    }
    config.hooks = HooksOption::chain(agent.settings.hooks.as_ref(), run.and_then(|run| run.hooks.as_ref()));
    Ok(config)
}

impl Settings {
    fn apply(&self, config: &mut AgentConfig) -> Result<()> {
        if let Some(ChainOption(models)) = &self.model {
            config.model.clone_from(models);
            // A model named for one run is meant for its steps, whatever roles the agent has.
            config.roles.text.clear();
            config.roles.tools.clear();
        }
        if let Some(roles) = &self.roles {
            roles.apply(config);
        }
        if let Some(tools) = &self.tools {
            config.tools = tools.current()?;
        }
        set(&mut config.system, self.system.as_ref().map(|prompt| prompt.0.clone()));
        set_some(&mut config.tool_choice, self.tool_choice.as_ref().map(Into::into));
        set(&mut config.is_serial, self.scheduling.as_ref().map(|it| *it == Scheduling::Serial));
        set(&mut config.max_steps, self.max_steps.map(|count| count.0));
        self.apply_generation(&mut config.generation);
        set_some(&mut config.output, self.output.as_ref().map(|schema| schema.0.clone()));
        set(&mut config.has_partials, self.partials);
        set(&mut config.keeps_partial, self.keep_partial);
        set(&mut config.has_full_history, self.full_history);
        set_some(&mut config.input_id, self.input_id.clone());
        config.is_input_from_server = self.is_from_server;
        config.is_short_of_memory = self.is_short_of_memory;
        config.is_budget_current = self.is_budget_current;
        config.scopes.add(&self.scope.to_scopes());
        if let Some(budget) = &self.budget {
            budget.apply(&mut config.budget);
        }
        if let Some(timeouts) = &self.timeouts {
            timeouts.apply(config);
        }
        if let Some(retry) = &self.retry {
            retry.apply(config);
        }
        if let Some(fold) = &self.fold {
            fold.apply(config.folding.get_or_insert_default());
        }
        Ok(())
    }

    fn apply_generation(&self, generation: &mut Generation) {
        let text = |number: &Option<Number>| number.as_ref().map(|number| number.0.clone());
        set_some(&mut generation.temperature, text(&self.temperature));
        set_some(&mut generation.top_p, text(&self.top_p));
        set(&mut generation.stop_sequences, self.stop_sequences.clone());
        set_some(&mut generation.seed, self.seed);
        set_some(&mut generation.max_tokens, self.max_tokens.map(|count| count.0));
        set_some(&mut generation.reasoning, self.reasoning);
    }
}

impl RolesOptions {
    fn apply(&self, config: &mut AgentConfig) {
        let models = |role: &Option<ChainOption>| role.as_ref().map(|chain| chain.0.clone());
        set(&mut config.roles.text, models(&self.text));
        set(&mut config.roles.tools, models(&self.tools));
        set(&mut config.roles.summary, models(&self.summary));
        set(&mut config.roles.embed, models(&self.embed));
    }
}

impl BudgetOptions {
    pub fn apply(&self, budget: &mut Budget) {
        set_some(&mut budget.tokens, self.tokens);
        set_some(&mut budget.cost, self.cost.map(|cost| cost.0));
    }
}

impl TimeoutOptions {
    fn apply(&self, config: &mut AgentConfig) {
        set(&mut config.timeouts.first_byte, self.first_byte.map(|duration| duration.0));
        set(&mut config.timeouts.idle, self.idle.map(|duration| duration.0));
        set_some(&mut config.tool_timeout, self.tool.map(|duration| duration.0));
        set(&mut config.run_timeout, self.run.map(|duration| duration.0));
    }
}

impl RetryOptions {
    fn apply(&self, config: &mut AgentConfig) {
        set(&mut config.retry.attempts, self.attempts.map(|count| count.0));
        set(&mut config.retry.initial, self.initial_ms.map(|amount| amount.0));
        set_some(&mut config.retry.longest, self.max_ms.map(|amount| amount.0));
        set(&mut config.retry.window, self.window_ms.map(|amount| amount.0));
    }
}

impl FoldOptions {
    fn apply(&self, folding: &mut Folding) {
        set_some(&mut folding.threshold, self.at_tokens.map(|count| count.0));
        set(&mut folding.kept_steps, self.keep_steps);
        set_some(&mut folding.longest_result, self.max_result_chars.map(|count| count.0));
        set(&mut folding.has_unfold_tool, self.unfold_tool);
        set_some(&mut folding.summarize, self.summarize.map(summarizer));
    }
}

fn set<T>(setting: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *setting = given;
    }
}

/// For a setting that has no value by default.
fn set_some<T>(setting: &mut Option<T>, given: Option<T>) {
    set(setting, given.map(Some));
}

fn summarizer(function: Callback) -> AsyncFn<Vec<SharedMessage>, String> {
    Rc::new(move |messages| {
        let reply = function.call_hook("fold.summarize", &json::encode(messages.as_slice()));
        let read = |reply: String| {
            read::from_text(&reply, "fold.summarize()", Code::HookFailed).map(|Name(text)| text)
        };
        wait::map(reply, move |reply| reply.and_then(read)).boxed_local()
    })
}

impl From<String> for SystemPrompt {
    fn from(text: String) -> Self {
        Self(SharedMessage::system_prompt(&text))
    }
}

impl From<SchemaOptions> for OutputSchema {
    fn from(options: SchemaOptions) -> Self {
        Self(options.into())
    }
}
