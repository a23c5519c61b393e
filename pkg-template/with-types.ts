import { Agent } from "./agent.js";
import { ToolRegistry, tool } from "./tool.js";
import type { TypedAgentClass } from "./types/typed-agent.js";
import type { TypedToolFunction, TypedToolRegistry } from "./types/typed-tool.js";

/**
 * Returns `Agent`, `tool` and `ToolRegistry` with stricter types. They require and check `deps`, infer `output`, and
 * keep the type of a tool's result. At run time they are the plain exports. Leave `Deps` out if you have none.
 */
export function withTypes<Deps = unknown>(): {
  Agent: TypedAgentClass<Deps>;
  tool: TypedToolFunction<Deps>;
  ToolRegistry: new () => TypedToolRegistry<Deps>;
} {
  return { Agent, tool, ToolRegistry } as never;
}
