import { define, encode } from "./bridge/encode.js";
import type { Definition, Describe } from "./bridge/table.js";
import { checkedTool, definedTool } from "./bridge/tools.js";
import { AgentError } from "./errors.js";
import type { InferArgs, Schema } from "./types/schemas.js";
import type { Tool, ToolCallContext, ToolDefinition } from "./types/tools.js";

/**
 * Defines a tool that a model may call. The type of its arguments is inferred from `parameters`. Throws
 * `invalid_config` if the definition is wrong.
 */
export function tool<const Parameters extends Schema, Deps = unknown>(
  definition: Omit<Tool, "parameters" | "execute" | "needsApproval"> & {
    /**
     * The schema of the arguments: a Standard Schema such as Zod's, a JSON Schema, or the shorthand
     * `{ city: { type, description?, required? } }`.
     */
    parameters: Parameters;
    /** Pauses the run until you approve or deny the call. Pass a function to decide for each call. */
    needsApproval?: Tool<InferArgs<Parameters>, Deps>["needsApproval"];
    // A property and not a method, so that a function which wants more than the schema gives is refused.
    /**
     * Runs the tool, and returns the result for the model. In an `async *execute`, each yielded value is progress.
     * If you leave it out, the run pauses until you pass the result to `resume`.
     */
    execute?: (args: InferArgs<Parameters>, context: ToolCallContext<Deps>) => unknown;
  },
): Tool<InferArgs<Parameters>, Deps> {
  return checkedTool({ ...definition });
}

/** Holds tools by name. An agent that uses a registry also sees the tools that you register later. */
export class ToolRegistry {
  readonly #tools = new Map<string, Tool>();
  /** Of the tools as they are now, once a run has asked for it. */
  #definition: Definition | undefined;

  /** Adds a tool. Each name can be registered once. */
  register(tool: Tool): this {
    const { name } = definedTool(tool);
    if (this.#tools.has(name)) {
      throw new AgentError("invalid_config", `name "${name}" belongs to a tool that is registered already`);
    }
    this.#tools.set(name, tool);
    this.#definition = undefined;
    return this;
  }

  /** Returns whether a tool with this name is registered. */
  has(name: string): boolean {
    return this.#tools.has(name);
  }

  /** Removes a tool, and returns whether it was registered. Runs that have started keep the tool. */
  delete(name: string): boolean {
    this.#definition = undefined;
    return this.#tools.delete(name);
  }

  /** Returns the tool with this name. Throws `invalid_input` if there is none. */
  get(name: string): Tool {
    const found = this.#tools.get(name);
    if (found) return found;
    const known = [...this.#tools.keys()].join(", ") || "none";
    throw new AgentError("invalid_input", `no tool is named "${name}"; registered: ${known}`);
  }

  /** Returns the tools as they are described to a model. */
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
