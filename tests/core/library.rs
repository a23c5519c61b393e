//! The Rust API, as a program uses it, on an executor that polls only what was woken.

use std::cell::RefCell;
use std::rc::Rc;

use agentfold::*;
use futures::future::join_all;

use crate::sim::{World, calls, say};

/// Notes the arguments of each call.
#[derive(Clone, Default)]
struct Pay(Rc<RefCell<Vec<String>>>);

#[async_trait(?Send)]
impl Tool for Pay {
    fn definition(&self) -> ToolDefinition {
        let schema = r#"{ "type": "object", "properties": { "sum": { "type": "number" } } }"#;
        ToolDefinition::new("pay", "Pays", schema).needs_approval()
    }

    async fn call(&self, args: JsonText, _: &ToolContext) -> Result<ToolOutput> {
        self.0.borrow_mut().push(args.as_str().to_owned());
        Ok(ToolOutput::text("Paid"))
    }
}

#[derive(Default)]
struct MemoryStore(RefCell<Vec<String>>);

#[async_trait(?Send)]
impl Store for MemoryStore {
    async fn load(&self, _: &str) -> Result<Vec<String>> {
        Ok(self.0.borrow().clone())
    }

    async fn append(&self, _: &str, position: usize, records: Vec<String>) -> Result<bool> {
        let is_in_place = position == self.0.borrow().len();
        if is_in_place {
            self.0.borrow_mut().extend(records);
        }
        Ok(is_in_place)
    }
}

struct HalveSums;

#[async_trait(?Send)]
impl Hooks for HalveSums {
    async fn before_tool(&self, _: &ToolCall, _: &HookContext) -> Result<Verdict> {
        Ok(Verdict::Change(JsonText::of(&serde_json::json!({ "sum": 5 }))?))
    }
}

struct Echo;

#[async_trait(?Send)]
impl ChatModel for Echo {
    async fn chat(&self, request: &ChatRequest, reply: &ReplySink) -> Result<()> {
        reply.text(&format!("{} \"messages\"", request.messages.len()))?;
        reply.finish(FinishReason::Stop, Usage::new(3, 2))
    }
}

fn model() -> ModelConfig {
    ModelConfig::openai_compat("sim").base_url("https://sim.test/v1")
}

#[test]
fn an_approval_survives_reopening_and_runs_once_with_the_hooks_arguments() {
    let (world, pay, store) = (World::new(), Pay::default(), Rc::new(MemoryStore::default()));
    world.provider(vec![calls(&[("a", "pay", r#"{"sum":10}"#)]).paced(1), say("Done").paced(1)]);
    let agent = Agent::builder(model()).tool(pay.clone()).hooks(HalveSums).build().unwrap();
    world.block_on(async {
        let context = Context::open(store.clone(), "a").await.unwrap();
        assert_eq!(agent.run(&world, &context, "Pay").result().await.unwrap().status, Status::Paused);

        let reopened = Context::open(store, "a").await.unwrap();
        let id = reopened.pending()[0].id.clone();
        let approve = || agent.resume(&world, &reopened, Answers::new().approve(&id)).result();
        assert_eq!(approve().await.unwrap().text, "Done");
        assert_eq!(approve().await.unwrap_err().code(), Code::InvalidInput);
    });
    assert_eq!(*pay.0.borrow(), [r#"{"sum":5}"#]);
}

#[test]
fn each_delta_reaches_the_reader_as_it_comes_and_the_last_event_is_the_result() {
    let world = World::new();
    world.provider(vec![say("one two").paced(10)]);
    let agent = Agent::builder(model()).build().unwrap();
    let mut seen = Vec::new();
    world.block_on(async {
        let mut run = agent.run(&world, &Context::new(), "Count");
        while let Some(event) = run.next().await {
            match event {
                Event::TextDelta(delta) => seen.push((world.now(), delta.text)),
                Event::Done(result) => seen.push((world.now(), result.text)),
                _ => {}
            }
        }
    });
    assert_eq!(seen, [(20, "one ".into()), (30, "two".into()), (50, "one two".to_owned())]);
}

#[test]
fn a_freed_slot_wakes_the_next_run_at_once() {
    let world = World::new();
    let provider = world.provider_with(|_, _| say("ok").paced(7));
    let agent = Agent::builder(model().concurrency(1)).build().unwrap();
    world.block_on(join_all((0..50).map(|_| agent.run(&world, &Context::new(), "Go").result())));
    assert_eq!((provider.most_connections(), world.now()), (1, 50 * 4 * 7));
}

#[test]
fn labelled_data_goes_only_to_a_model_that_is_cleared_for_it() {
    let world = World::new();
    let provider = world.provider(vec![]);
    let cleared = ModelConfig::custom("echo", Echo).allow_scope("pii");
    let agent = Agent::builder(model()).fallback(cleared).system("Be brief").scope("pii").build().unwrap();
    let result = world.block_on(agent.run(&world, &Context::new(), "Go").result()).unwrap();
    assert_eq!((&*result.text, result.usage.tokens(), provider.requests().len()), ("2 \"messages\"", 5, 0));
}

#[test]
fn a_run_that_is_dropped_frees_its_context_and_can_be_resumed() {
    let (world, context) = (World::new(), Context::new());
    world.provider_with(|_, _| say("one two").paced(1));
    let agent = Agent::builder(model()).build().unwrap();
    world.block_on(async {
        let mut run = agent.run(&world, &context, "Go");
        while !matches!(run.next().await, Some(Event::TextDelta(_))) {}
        assert_eq!(agent.run(&world, &context, "Too").result().await.unwrap_err().code(), Code::ContextBusy);
        drop(run);
        assert!(context.is_interrupted());
        assert_eq!(agent.resume(&world, &context, Answers::new()).result().await.unwrap().text, "one two");
    });
}

#[test]
fn a_wrong_setting_is_named_when_the_agent_is_built() {
    let builder = || Agent::builder(model());
    for (builder, problem) in [
        (builder().max_steps(0), "max_steps must be 1 or more"),
        (builder().temperature(f64::NAN), "temperature must be a number"),
        (builder().tool(Pay::default()).tool(Pay::default()), "tools[1].name is \"pay\""),
        (
            builder().external_tool(ToolDefinition::new("ask", "", "{")),
            "tool \"ask\": parameters cannot be read",
        ),
        (builder().fallback(model().api_key("a\nb")), "apiKey holds a line break"),
    ] {
        let error = builder.build().err().unwrap();
        assert!(error.code() == Code::InvalidConfig && error.message().contains(problem), "{error}");
    }
}
