//! Definitions that runs share, and what the core keeps of them.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::sim::{World, say, with};

/// Gives a reference to `definition`, and the count of how often the core has asked for it.
pub fn shared(world: &World, definition: Value) -> (Value, Rc<Cell<usize>>) {
    let reads = Rc::<Cell<usize>>::default();
    let counted = reads.clone();
    let describe = world.hook(move |_| {
        counted.set(counted.get() + 1);
        definition.clone()
    });
    (json!({ "$shared": describe["$function"] }), reads)
}

#[test]
fn a_tool_is_read_once_for_all_runs_and_agents_until_newer_definitions_push_it_out() {
    let world = World::new();
    let model = world.repeater(say("ok")).model();
    let (tool, tool_reads) = shared(&world, world.tool("look"));
    let (agent, agent_reads) = shared(&world, json!({ "model": model, "tools": [tool] }));
    let (other, _) = shared(&world, json!({ "model": model, "tools": [tool] }));
    for agent in [&agent, &agent, &other] {
        assert_eq!(world.run(agent.clone(), "Go").result()["text"], "ok");
    }
    assert_eq!((agent_reads.get(), tool_reads.get()), (1, 1));

    let large_tool = with(world.tool("large"), json!({ "description": "x".repeat(1 << 20) }));
    for _ in 0..6 {
        world.run(shared(&world, json!({ "model": model, "tools": [large_tool] })).0, "Go");
    }
    assert_eq!(world.run(agent, "Go").result()["text"], "ok");
    assert_eq!((agent_reads.get(), tool_reads.get()), (2, 2));
}

#[test]
fn a_wrong_option_is_named_with_its_path_and_what_is_valid() {
    let world = World::new();
    let provider = world.provider(vec![]);
    let model = |changes| json!({ "model": provider.model_with(changes) });
    let agent = |changes| with(model(json!({})), changes);
    for (options, problem) in [
        (
            model(json!({ "model": null, "modelId": "x" })),
            "model.modelId is unknown: use protocol, model, baseURL",
        ),
        (json!({ "model": {} }), "model.protocol is missing: it must be one of openai-compat,"),
        (
            model(json!({ "price": { "input": 1 } })),
            "model.price.output is missing: it must be a price per million",
        ),
        (model(json!({ "baseURL": "nowhere" })), "model.baseURL must start with http://"),
        (agent(json!({ "maxStep": 1 })), "maxStep is unknown: use name, models, model, roles,"),
        (agent(json!({ "...": 1 })), "is unknown: use name,"),
        (
            agent(json!({ "retry": { "attempts": 0 } })),
            "retry.attempts must be a whole number, 1 or more, not 0",
        ),
        (agent(json!({ "hooks": { "afterRun": {} } })), "hooks.afterRun must be a function, not an object"),
        (agent(json!({ "scope": ["a", ""] })), "scope[1] must be a string that is not empty"),
    ] {
        let error = world.run(options, "Go").error();
        assert!(error.message.contains(problem), "{error}");
    }
}
