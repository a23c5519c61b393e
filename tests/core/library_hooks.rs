//! Guardrails, metering and tool clearance through the Rust API.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::*;
use futures::StreamExt;

use crate::sim::{World, calls, say};

struct Guard;

#[async_trait(?Send)]
impl Hooks for Guard {
    async fn plan_run(&self, plan: &mut RunPlan, _: &HookContext) -> Result<()> {
        if plan.input() == [Message::user("Bad")] {
            plan.block("No.");
        }
        Ok(())
    }

    fn transform_text(&self, _: &HookContext) -> Option<TextTransform> {
        Some(Box::new(|text| text.map(|piece| Ok(piece?.to_uppercase())).boxed_local()))
    }
}

#[derive(Clone, Default)]
struct Meter(Rc<RefCell<Vec<UsageReport>>>);

#[async_trait(?Send)]
impl Hooks for Meter {
    async fn on_usage(&self, report: &UsageReport, _: &HookContext) -> Result<()> {
        self.0.borrow_mut().push(report.clone());
        Ok(())
    }
}

/// It brings untrusted data in, and may not be called with any.
struct Browse;

#[async_trait(?Send)]
impl Tool for Browse {
    fn definition(&self) -> ToolDefinition {
        ToolDefinition::new("browse", "Reads a page", "{}").allow_scopes(&[], IfNotCleared::Ask)
    }

    async fn call(&self, _: JsonText, context: &ToolContext) -> Result<ToolOutput> {
        let mut source = Source::default();
        source.title = Some("Page".into());
        context.label("untrusted");
        context.progress(JsonText::of(&1)?);
        context.cite(source);
        Ok(ToolOutput::text("Browse again"))
    }
}

fn model() -> ModelConfig {
    ModelConfig::openai_compat("sim").base_url("https://sim.test/v1").allow_scope("untrusted")
}

#[test]
fn a_chain_of_hooks_blocks_transforms_and_meters() {
    let (world, context, meter) = (World::new(), Context::new(), Meter::default());
    let provider = world.provider_with(|_, _| say("quiet"));
    let agent = Agent::builder(model()).hooks(Guard).add_hooks(meter.clone()).build().unwrap();

    let blocked = world.block_on(agent.run(&world, &context, "Bad").result()).unwrap();
    assert_eq!((blocked.text.as_str(), blocked.is_blocked), ("No.", true));
    assert!(context.ending().unwrap().is_blocked);
    let result = world.block_on(agent.run(&world, &context, "Good").result()).unwrap();
    assert_eq!(result.text, "QUIET");
    assert_eq!(provider.body(0)["messages"].as_array().unwrap().len(), 1);
    assert!(matches!(&meter.0.borrow()[..], [report] if report.usage == result.usage));
}

#[test]
fn a_tool_reports_progress_cites_and_labels_and_is_then_not_cleared() {
    let (world, context) = (World::new(), Context::new());
    world.provider_with(|_, _| calls(&[("a", "browse", "{}")]));
    let agent = Agent::builder(model()).tool(Browse).build().unwrap();

    let events: Vec<_> = world.block_on(agent.run(&world, &context, "Go").collect());
    assert!(
        events.iter().any(|event| matches!(event, Event::ToolProgress { data, .. } if data.as_str() == "1"))
    );
    assert_eq!(context.messages()[2].sources[0].title.as_deref(), Some("Page"));
    assert_eq!(context.pending()[0].scopes.labels(), ["untrusted"]);
}

/// Sends each step to another model, with one tool that it must call.
struct Narrow;

#[async_trait(?Send)]
impl Hooks for Narrow {
    async fn before_step(&self, plan: &mut StepPlan, _: &HookContext) -> Result<()> {
        let search = ProviderToolConfig::new(r#"{ "type": "search" }"#);
        plan.set_model(
            ModelConfig::openai_compat("other").base_url("https://sim.test/v1").provider_tool(search),
        )?;
        plan.set_system("Delegate.");
        plan.retain_tools(|name| name == "helper");
        plan.set_tool_choice(ToolChoice::Required);
        Ok(())
    }
}

#[test]
fn a_hook_changes_a_step_whose_sub_agent_then_spends_the_budget() {
    let world = World::new();
    let provider = world.provider(vec![calls(&[("a", "helper", r#"{"input":"Help"}"#)]), say("Helped")]);
    let helper = Agent::builder(model()).build().unwrap();
    let agent = Agent::builder(model()).tool(Browse).sub_agent("helper", "Helps", &helper).token_budget(20);
    let agent = agent.hooks(Narrow).build().unwrap();
    let result = world.block_on(agent.run(&world, &Context::new(), "Go").result()).unwrap();

    assert_eq!((result.status, result.usage.input), (Status::BudgetExceeded, 20));
    let body = provider.body(0);
    assert_eq!(
        [&body["model"], &body["messages"][0]["content"], &body["tool_choice"]],
        ["other", "Delegate.", "required"]
    );
    assert_eq!([&body["tools"][0]["function"]["name"], &body["tools"][1]["type"]], ["helper", "search"]);
}
