//! An agent's options, with a run's laid over them.

use std::rc::Rc;

use super::fold::Folding;
use super::hooks::{HOOK_NAMES, Hook, Hooks};
use super::unfold::unfold_tool;
use crate::error::{Code, Error, Result};
use crate::field::{Field, parse};
use crate::host::Millis;
use crate::json::Json;
use crate::message::{Content, Message, Role, SharedMessage};
use crate::model::{Chain, Model, Registry, Retry, Timeouts};
use crate::scope::Scopes;
use crate::tool::{self, Schema, Tool};
use crate::usage::Budget;
use crate::wire::{Effort, Generation, ToolChoice};

const DEFAULT_MAX_STEPS: u64 = 10;
/// A reasoning model can be silent for minutes, before its first byte and after.
const DEFAULT_TIMEOUT: Millis = 300_000;
const DEFAULT_RETRY: Retry = Retry { attempts: 3, initial: 500, longest: 8_000, window: 60_000 };

/// A run may set all but the first two.
const OPTIONS: [&str; 20] = [
    "name",
    "models",
    "model",
    "roles",
    "system",
    "tools",
    "toolChoice",
    "scheduling",
    "maxSteps",
    "temperature",
    "maxTokens",
    "reasoning",
    "output",
    "partials",
    "budget",
    "scope",
    "timeouts",
    "retry",
    "fold",
    "hooks",
];

/// Options that are objects, with their keys. A run's are laid over the agent's key by key, so that a run
/// that sets one hook or time-out keeps the agent's others.
const GROUPS: [(&str, &[&str]); 6] = [
    ("fold", &Folding::KEYS),
    ("roles", &["text", "tools", "summary", "embed"]),
    ("budget", &["tokens", "cost"]),
    ("timeouts", &["firstByteMs", "idleMs", "toolMs", "runMs"]),
    ("retry", &["attempts", "initialMs", "maxMs", "windowMs"]),
    ("hooks", &HOOK_NAMES),
];

pub struct Settings {
    pub(super) registry: Registry,
    pub(super) roles: Roles,
    pub(super) system: Option<SharedMessage>,
    pub(super) tools: Vec<Rc<Tool>>,
    pub(super) tool_choice: Option<ToolChoice>,
    pub(super) serial: bool,
    pub(super) max_steps: u64,
    pub(super) generation: Generation,
    pub(super) output: Option<Schema>,
    pub(super) partials: bool,
    pub(super) budget: Budget,
    pub(super) scopes: Scopes,
    pub(super) timeouts: Timeouts,
    pub(super) tool_timeout: Millis,
    pub(super) chosen_tool_timeout: Option<Millis>,
    pub(super) folding: Option<Folding>,
    pub(super) run_timeout: Millis,
    pub(super) retry: Retry,
    pub(super) hooks: Hooks,
    pub(super) input_id: Option<String>,
    /// Whether the history is a client's, which keeps no labels.
    pub(super) is_stateless: bool,
}

pub struct Roles {
    text: Chain,
    tools: Chain,
    pub summary: Chain,
    pub embed: Chain,
}

impl Roles {
    pub fn for_step(&self, has_tools: bool) -> &Chain {
        if has_tools { &self.tools } else { &self.text }
    }
}

/// One option, or one group of them, as the agent and the run give it.
#[derive(Clone, Copy)]
struct Layers<'a> {
    agent: Field<'a>,
    run: Field<'a>,
}

impl Layers<'_> {
    fn get<'b>(&'b self, key: &'b str) -> Field<'b> {
        if self.run.get(key).is_set() { self.run.get(key) } else { self.agent.get(key) }
    }

    fn group<'b>(&'b self, key: &'b str) -> Layers<'b> {
        Layers { agent: self.agent.get(key), run: self.run.get(key) }
    }
}

impl Settings {
    /// Reads `{ agent, run }`.
    pub fn parse(text: &str) -> Result<Self> {
        let document = parse(text, "the options", Code::InvalidConfig)?;
        Self::read(document.root())
    }

    /// The model with this id, or else the one that answers first.
    pub(super) fn likely_writer(&self, id: &str) -> Option<&Model> {
        let chain = self.roles.for_step(!self.tools.is_empty());
        let mut known = chain.iter().chain(&self.roles.text).chain(&self.registry.models);
        known.find(|model| model.id == id).or(chain.first()).map(|model| &**model)
    }

    pub(super) fn read(both: Json) -> Result<Self> {
        let layer = |key| Field::new(both.get(key), "", Code::InvalidConfig);
        let options = Layers { agent: layer("agent"), run: layer("run") };
        check_keys(&options)?;
        options.get("name").optional_text()?;

        let registry = Registry::read(&options.get("models"))?;
        let fold = options.group("fold");
        let folding = options
            .get("fold")
            .is_set()
            .then(|| Folding::read(&Folding::KEYS.map(|key| fold.get(key))))
            .transpose()?;
        let tools = read_tools(&options.get("tools"), folding)?;
        let hooks = read_hooks(&options.group("hooks"))?;
        let tool_choice = ToolChoice::read(&options.get("toolChoice"))?;
        // The hook may bring the tool.
        if hooks.before_step.is_none() {
            check_tool_choice(tool_choice.as_ref(), &tools)?;
        }
        let mut scopes = Scopes::read_option(&options.agent.get("scope"))?;
        scopes.add(&Scopes::read_option(&options.run.get("scope"))?);
        let scheduling = options.get("scheduling");
        let timeouts = options.group("timeouts");
        let timeout = |key| timeouts.get(key).duration().map(|set| set.unwrap_or(DEFAULT_TIMEOUT));
        let budget = options.group("budget");
        let budget = Budget::read(&budget.get("tokens"), &budget.get("cost"))?;
        let roles = read_roles(&options, &registry)?;
        for chain in [&roles.text, &roles.tools, &roles.summary] {
            check_prices(chain, budget.cost.is_some())?;
        }
        Ok(Self {
            roles,
            output: Schema::read_optional(&options.get("output"))?,
            partials: options.get("partials").flag()?.unwrap_or_default(),
            budget,
            registry,
            system: read_system(&options.get("system"))?,
            tools,
            tool_choice,
            serial: scheduling.is_set() && scheduling.choice(&["parallel", "serial"])? == 1,
            max_steps: options.get("maxSteps").count(1)?.unwrap_or(DEFAULT_MAX_STEPS),
            generation: read_generation(&options)?,
            scopes,
            timeouts: Timeouts { first_byte: timeout("firstByteMs")?, idle: timeout("idleMs")? },
            tool_timeout: timeout("toolMs")?,
            chosen_tool_timeout: timeouts.get("toolMs").duration()?,
            folding,
            run_timeout: timeouts.get("runMs").duration()?.unwrap_or(Millis::MAX),
            retry: read_retry(&options.group("retry"))?,
            hooks,
            input_id: options.run.get("$inputId").optional_text()?,
            is_stateless: options.run.json.get("$isStateless").is_true(),
        })
    }
}

fn check_keys(options: &Layers) -> Result<()> {
    let [_name, _models, run_options @ ..] = OPTIONS;
    options.agent.object(&OPTIONS)?;
    options.run.optional_object(&run_options)?;
    for (group, keys) in GROUPS {
        options.agent.get(group).optional_object(keys)?;
        options.run.get(group).optional_object(keys)?;
    }
    Ok(())
}

fn read_roles(options: &Layers, registry: &Registry) -> Result<Roles> {
    let model = registry.read_chain(&options.get("model"))?;
    if model.is_empty() {
        return Err(options.get("model").expected("a model's id, its configuration or an adapter"));
    }
    let roles = options.group("roles");
    let read = |role| {
        // A model named for one run is meant for its steps, whatever roles the agent has.
        let is_overridden = options.run.get("model").is_set() && matches!(role, "text" | "tools");
        let field = if is_overridden { roles.run.get(role) } else { roles.get(role) };
        registry.read_chain(&field).map(|chain| if chain.is_empty() { model.clone() } else { chain })
    };
    Ok(Roles { text: read("text")?, tools: read("tools")?, summary: read("summary")?, embed: read("embed")? })
}

/// A model without a price would spend nothing, and so never reach a cost budget.
pub fn check_prices(chain: &Chain, has_cost_budget: bool) -> Result<()> {
    match chain.iter().find(|model| has_cost_budget && !model.has_price()) {
        Some(model) => {
            Err(Error::new(Code::InvalidConfig, format!("budget.cost needs a price for {}", model.id)))
        }
        None => Ok(()),
    }
}

pub fn check_tool_choice(choice: Option<&ToolChoice>, tools: &[Rc<Tool>]) -> Result<()> {
    let problem = match choice {
        Some(ToolChoice::Named(name)) if tool::find(tools, name).is_none() => {
            format!("toolChoice names \"{name}\", but the tools are: {}", tool::names(tools))
        }
        Some(ToolChoice::Required) if tools.is_empty() => {
            "toolChoice is required, but there are no tools".into()
        }
        _ => return Ok(()),
    };
    Err(Error::new(Code::InvalidConfig, problem))
}

pub fn read_tools(field: &Field, folding: Option<Folding>) -> Result<Vec<Rc<Tool>>> {
    let mut tools = Tool::read_list(field)?;
    // Offered from the first step, since a change of tools would lose the prompt cache.
    if folding.is_some_and(|folding| folding.has_unfold_tool) {
        let unfold = unfold_tool();
        if tool::find(&tools, &unfold.name).is_some() {
            return Err(field.error("has a tool named \"unfold\", a name that fold.unfoldTool needs"));
        }
        tools.push(unfold);
    }
    Ok(tools)
}

pub fn read_system(field: &Field) -> Result<Option<SharedMessage>> {
    let text = field.optional_text()?.filter(|text| !text.is_empty());
    let message = |text| Message { role: Role::System(Content::Text(text)), scopes: Scopes::default() };
    Ok(text.map(message).map(SharedMessage::new))
}

fn read_generation(options: &Layers) -> Result<Generation> {
    let temperature = options.get("temperature");
    Ok(Generation {
        temperature: temperature.amount(0)?.map(|_| temperature.json.to_json()),
        max_tokens: options.get("maxTokens").count(1)?,
        reasoning: Effort::read(&options.get("reasoning"))?,
    })
}

fn read_retry(retry: &Layers) -> Result<Retry> {
    let initial = retry.get("initialMs").amount(0)?.unwrap_or(DEFAULT_RETRY.initial);
    Ok(Retry {
        attempts: retry.get("attempts").count(1)?.unwrap_or(DEFAULT_RETRY.attempts),
        initial,
        longest: retry.get("maxMs").amount(0)?.unwrap_or(DEFAULT_RETRY.longest.max(initial)),
        window: retry.get("windowMs").amount(0)?.unwrap_or(DEFAULT_RETRY.window),
    })
}

fn read_hooks(hooks: &Layers) -> Result<Hooks> {
    let read = |name| hooks.get(name).function().map(|set| set.map(|function| Hook { name, function }));
    Ok(Hooks {
        before_run: read("beforeRun")?,
        before_step: read("beforeStep")?,
        before_tool: read("beforeTool")?,
        after_tool: read("afterTool")?,
        after_run: read("afterRun")?,
    })
}
