import { define, encode } from "./bridge/encode.js";
import type { Definition, Describe } from "./bridge/table.js";
import { checkedTool, definedTool } from "./bridge/tools.js";
import { AgentError } from "./errors.js";
import type { InferArgs, Schema } from "./types/schemas.js";
import type { Tool, ToolContext, ToolDefinition } from "./types/tools.js";

/** Checks a tool, and infers its arguments' type from `parameters`. */
export function tool<const Parameters extends Schema, Deps = unknown>(
  definition: Omit<Tool, "parameters" | "execute" | "needsApproval"> & {
    parameters: Parameters;
    needsApproval?: Tool<InferArgs<Parameters>, Deps>["needsApproval"];
    // A property and not a method, so that a function which wants more than the schema gives is refused.
    execute?: (args: InferArgs<Parameters>, context: ToolContext<Deps>) => unknown;
  },
): Tool<InferArgs<Parameters>, Deps> {
  return checkedTool({ ...definition });
}

/** Tools by name. An agent that was given the registry sees what is registered later. */
export class ToolRegistry {
  readonly #tools = new Map<string, Tool>();
  /** Of the tools as they are now, once a run has asked for it. */
  #definition: Definition | undefined;

  register(tool: Tool): this {
    const { name } = definedTool(tool);
    if (this.#tools.has(name)) {
      throw new AgentError("invalid_config", `name "${name}" belongs to a tool that is registered already`);
    }
    this.#tools.set(name, tool);
    this.#definition = undefined;
    return this;
  }

  get(name: string): Tool {
    const found = this.#tools.get(name);
    if (found) return found;
    const known = [...this.#tools.keys()].join(", ") || "none";
    throw new AgentError("invalid_input", `no tool is named "${name}"; registered: ${known}`);
  }

  list(): ToolDefinition[] {
    return Array.from(this.#tools.values(), (tool) => {
      const { name, description = "", parameters } = definedTool(tool);
      return { name, description, parameters: JSON.parse(parameters) };
    });
  }

  /** @internal */
  get $describe(): Describe {
    return (table) => {
      this.#definition ??= define(Array.from(this.#tools.values(), (tool) => definedTool(tool).definition));
      return encode(this.#definition, "invalid_config", table);
    };
  }
}
