//! An agent as a Rust program makes and runs it.

use std::rc::Rc;
use std::time::Duration;

use super::config::{AgentConfig, Folding};
use super::hook_chain::HookChain;
use super::hooks::Hooks;
use crate::context::Context;
use crate::error::{Result, invalid_config};
use crate::history::History;
use crate::host::Host;
use crate::json::schema::Patterns;
use crate::message::SharedMessage;
use crate::model::{ModelConfig, ModelRef};
use crate::run::{Answers, Input, Program, Run, RunOptions, RunState, Start, life_cycle};
use crate::tool::{Action, AgentTool, Schema, Tool, ToolDefinition, ToolSet, check_output, check_parameters};
use crate::wait::to_millis;

const SUB_AGENT_PARAMETERS: &str =
    r#"{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}"#;

/// A model with its tools and settings. It keeps no history, so any number of runs can share it. A clone is cheap.
#[derive(Clone)]
pub struct Agent(Rc<AgentConfig>);

impl Agent {
    /// Returns a builder for an agent that uses `model`.
    pub fn builder(model: ModelConfig) -> AgentBuilder {
        AgentBuilder { config: AgentConfig::default(), models: vec![model], tools: Vec::new() }
    }

    /// Adds `input` to the conversation, and runs until the model answers or a call waits for you.
    ///
    /// This method never fails. Any failure, such as a context that another run is using, is reported by the [`Run`].
    pub fn run(
        &self,
        host: &(impl Host + Clone + 'static),
        context: &Context,
        input: impl Into<Input>,
    ) -> Run {
        let Input(messages) = input.into();
        self.start(Rc::new(host.clone()), context, |_| Ok(Start::Messages(messages)))
    }

    /// Continues a run that was paused, aborted or interrupted. No call that had started runs again, unless its tool
    /// is idempotent. If any id in `answers` is not pending, the run fails and none of them is used.
    pub fn resume(&self, host: &(impl Host + Clone + 'static), context: &Context, answers: Answers) -> Run {
        self.start(Rc::new(host.clone()), context, |history| answers.into_start(history))
    }

    fn start(
        &self,
        host: Rc<dyn Host>,
        context: &Context,
        start: impl FnOnce(&History) -> Result<Start>,
    ) -> Run {
        let options = RunOptions { store: context.store(), ..RunOptions::default() };
        Run::new(RunState::new(host, context.history(), options).and_then(|state| {
            let start = start(&state.history())?;
            Ok((state.clone(), life_cycle::run_top(self.0.clone(), state, start)))
        }))
    }
}

/// Describes an [`Agent`].
///
/// ```
/// use agentfold::{Agent, Code, ModelConfig};
///
/// let model = ModelConfig::openai_compat("qwen3").base_url("http://localhost:11434/v1");
/// let agent = Agent::builder(model.clone()).system("Answer in one sentence.").max_steps(5).build();
/// assert!(agent.is_ok());
///
/// let error = Agent::builder(model.base_url("localhost")).build().err().unwrap();
/// assert_eq!(error.code(), Code::InvalidConfig);
/// ```
#[must_use]
pub struct AgentBuilder {
    config: AgentConfig,
    models: Vec<ModelConfig>,
    tools: Vec<(ToolDefinition, Action)>,
}

impl AgentBuilder {
    /// Adds a model to try when those before it fail, or are not cleared for the data.
    pub fn fallback(mut self, model: ModelConfig) -> Self {
        self.models.push(model);
        self
    }

    /// Sets the instructions that start every request. They are not kept in the context.
    pub fn system(mut self, text: &str) -> Self {
        self.config.system = SharedMessage::system_prompt(text);
        self
    }

    /// Adds a tool.
    pub fn tool(mut self, tool: impl Tool + 'static) -> Self {
        self.tools.push((tool.definition(), Action::Call(Rc::new(tool))));
        self
    }

    /// Adds a tool that has no code. A call pauses the run until you supply its result with [`Answers::result`].
    pub fn external_tool(mut self, definition: ToolDefinition) -> Self {
        self.tools.push((definition, Action::WaitForResult));
        self
    }

    /// Adds a tool that runs another agent on a text. This agent's model sees only the other's answer.
    pub fn sub_agent(mut self, name: &str, description: &str, agent: &Agent) -> Self {
        let program: Rc<dyn Program> = agent.0.clone();
        let definition = ToolDefinition::new(name, description, SUB_AGENT_PARAMETERS);
        self.tools.push((definition, Action::RunChild(Rc::new(move || Ok(program.clone())))));
        self
    }

    /// Sets the code that watches or changes each run.
    pub fn hooks(mut self, hooks: impl Hooks + 'static) -> Self {
        self.config.hooks = HookChain::default();
        self.add_hooks(hooks)
    }

    /// Adds hooks that are called after those which the agent has, and see their changes.
    pub fn add_hooks(mut self, hooks: impl Hooks + 'static) -> Self {
        self.config.hooks.push(Rc::new(hooks));
        self
    }

    /// Keeps the text that had streamed before an abort, as a reply.
    pub fn keep_partial(mut self) -> Self {
        self.config.keeps_partial = true;
        self
    }

    /// Asks for an answer that matches this JSON Schema, and returns it as [`RunResult::output`](crate::RunResult).
    pub fn output(mut self, schema: &str) -> Self {
        self.config.output = Some(Schema::plain(schema));
        self
    }

    /// Labels all of the agent's runs, so that only models which are cleared for the label are asked.
    pub fn scope(mut self, label: &str) -> Self {
        self.config.scopes.insert(label.trim());
        self
    }

    /// Limits the replies in one run. The default is 10.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.config.max_steps = steps;
        self
    }

    /// Limits the tokens in one reply.
    pub fn max_tokens(mut self, tokens: u64) -> Self {
        self.config.generation.max_tokens = Some(tokens);
        self
    }

    /// Sets how much the model's replies vary. By default the provider decides.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.config.generation.temperature = Some(temperature.to_string());
        self
    }

    /// Limits each choice of a token to the likeliest ones that together have this probability.
    pub fn top_p(mut self, probability: f64) -> Self {
        self.config.generation.top_p = Some(probability.to_string());
        self
    }

    /// Adds a text at which a reply ends.
    pub fn stop_sequence(mut self, text: &str) -> Self {
        self.config.generation.stop_sequences.push(text.to_owned());
        self
    }

    /// Asks the provider to give the same reply to the same request, as far as it can.
    pub fn seed(mut self, seed: u64) -> Self {
        self.config.generation.seed = Some(seed);
        self
    }

    /// Stops a run before its next request once it has used this many tokens, with its sub-agents.
    pub fn token_budget(mut self, tokens: u64) -> Self {
        self.config.budget.tokens = Some(tokens);
        self
    }

    /// Replaces older messages by a summary whenever a request would reach this many tokens.
    pub fn fold_at(mut self, tokens: u64) -> Self {
        self.config.folding = Some(Folding { threshold: Some(tokens), ..Folding::default() });
        self
    }

    /// Sets the number of attempts for each model after a temporary failure, including the first. The default is 3.
    pub fn attempts(mut self, attempts: u64) -> Self {
        self.config.retry.attempts = attempts;
        self
    }

    /// Limits each call's time. The default is five minutes, and no limit for a sub-agent.
    pub fn tool_timeout(mut self, timeout: Duration) -> Self {
        self.config.tool_timeout = Some(to_millis(timeout));
        self
    }

    /// Limits a whole run's time. By default it has no limit.
    pub fn run_timeout(mut self, timeout: Duration) -> Self {
        self.config.run_timeout = to_millis(timeout);
        self
    }

    /// Checks the settings and builds the agent. Fails with `InvalidConfig`, and a message that names what is wrong.
    pub fn build(self) -> Result<Agent> {
        let Self { mut config, models, tools } = self;
        check_numbers(&config)?;
        for model in models {
            config.model.push(ModelRef::Model(model.into_model()?));
        }
        let tools = tools.into_iter().map(check_tool).collect::<Result<_>>()?;
        config.tools = ToolSet::new(tools).map_err(|error| invalid_config(format!("tools{error}")))?;
        if let Some(output) = &mut config.output {
            check_output(output.json(), &AnyPattern)?;
            *output = Schema::plain(output.json().trim());
        }
        config.validate()?;
        Ok(Agent(Rc::new(config)))
    }
}

fn check_numbers(config: &AgentConfig) -> Result<()> {
    let counts = [
        ("max_steps", Some(config.max_steps)),
        ("max_tokens", config.generation.max_tokens),
        ("attempts", Some(config.retry.attempts)),
        ("fold_at", config.folding.as_ref().and_then(|folding| folding.threshold)),
    ];
    if let Some((name, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
        return Err(invalid_config(format!("{name} must be 1 or more")));
    }
    for (name, number) in
        [("temperature", &config.generation.temperature), ("top_p", &config.generation.top_p)]
    {
        // Rust writes a finite number that is not negative with a digit first.
        if let Some(number) =
            number.as_ref().filter(|it| !it.starts_with(|first: char| first.is_ascii_digit()))
        {
            return Err(invalid_config(format!("{name} must be a number, 0 or more, not {number}")));
        }
    }
    Ok(())
}

fn check_tool((mut definition, action): (ToolDefinition, Action)) -> Result<Rc<AgentTool>> {
    let place = format!("tool \"{}\"", definition.name);
    let parameters =
        check_parameters(&definition.parameters, &AnyPattern).map_err(|error| error.prefixed(&place))?;
    definition.parameters = Schema::plain(&parameters);
    AgentTool::new(definition, action).map(Rc::new).map_err(|error| error.prefixed(&place))
}

/// An agent is built with no host, and only a host can tell whether a `pattern` compiles.
struct AnyPattern;

impl Patterns for AnyPattern {
    fn matches(&self, _: &str, _: &str) -> Option<bool> {
        Some(false)
    }
}
