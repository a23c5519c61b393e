//! Definitions that runs share, and what the core keeps of them.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::sim::{World, say, with};

/// Gives a reference to `definition`, and the count of how often the core has asked for it.
fn shared(world: &World, definition: Value) -> (Value, Rc<Cell<usize>>) {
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
