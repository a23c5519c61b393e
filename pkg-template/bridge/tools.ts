// Describes tools to the core.

import { AgentError } from "../errors.js";
import type { Tool, ToolRegistry } from "../tool.js";
import { childSpec } from "./children.js";
import { canLoad, core, enter } from "./core.js";
import { encode, isObject } from "./encode.js";
import { type Envelope, open, wrap } from "./handler.js";
import { encodeResult } from "./results.js";
import { type SchemaSpec, schemaSpec } from "./schema.js";

interface ToolSpec {
  name: string;
  description?: string;
  parameters: SchemaSpec;
}

interface CallInput {
  args: Envelope;
  callId: string;
  scopes: string[];
}

const specs = new WeakMap<Tool, ToolSpec>();

/** Anything but tools stays as it is, for the core to refuse by name. */
export function toolSpecs(tools: unknown): unknown {
  const list = (tools as ToolRegistry | undefined)?.$tools ?? tools;
  return Array.isArray(list) ? list.map((tool) => (isObject(tool) ? toolSpec(tool as never) : tool)) : list;
}

/** A module may define its tools before the core is loaded. They are checked on first use then. */
export function checkedTool<Defined extends Tool>(tool: Defined): Defined {
  Object.freeze(tool);
  if (canLoad()) toolSpec(tool);
  return tool;
}

/** Checks the tool the first time that it is seen. */
export function toolSpec(tool: Tool): ToolSpec {
  if (!isObject(tool)) throw new AgentError("invalid_config", "a tool must be an object, as tool() makes it");
  const spec = specs.get(tool) ?? defineWithFallback(tool);
  specs.set(tool, spec);
  return spec;
}

/** `$fallbackParameters` stand in for parameters that the core refuses. */
function defineWithFallback(original: Tool & { $fallbackParameters?: Tool["parameters"] }): ToolSpec {
  const { $fallbackParameters: parameters, ...tool } = original;
  if (!parameters) return define(original);
  try {
    return define(tool);
  } catch {
    // A fault in anything but the schema is thrown again here.
    return define({ ...tool, parameters });
  }
}

function define(tool: Tool): ToolSpec {
  try {
    const output = tool.output === undefined ? undefined : schemaSpec(tool.output, "output", false);
    const { needsApproval } = tool;
    const spec = {
      ...tool,
      parameters: schemaSpec(tool.parameters, "parameters", true),
      output,
      execute: wrap<CallInput>(tool.execute, async ({ args, callId, scopes }, environment) => {
        const { signal, deps, table, $tracer } = environment;
        const execute = () => tool.execute?.(open(args, table), { signal, callId, scopes, deps });
        try {
          const result = await ($tracer ? $tracer.within(callId, execute) : execute());
          return encodeResult(result, output?.validate && table);
        } catch (thrown) {
          if (!isModelFailure(thrown)) throw thrown;
          // In the words of a sub-agent's failure, by which an endpoint knows to keep the rest from its client.
          throw new Error(`${tool.name} failed with ${thrown.code}: ${thrown.message}`);
        }
      }),
      needsApproval: wrap<Envelope>(needsApproval, async (args, { deps, table }) => {
        const isNeeded =
          typeof needsApproval === "function" && (await needsApproval(open(args, table), { deps }));
        return String(Boolean(isNeeded));
      }),
      ...childSpec(tool),
    };
    const definition = encode(spec, "invalid_config", []);
    spec.parameters.json = enter(core(), (instance) => instance.defineTool(definition));
    return spec;
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    const name = typeof tool.name === "string" ? ` "${tool.name}"` : "";
    throw new AgentError(error.code, `tool${name}: ${error.message}`, error);
  }
}

/** Even `instanceof` throws on some things that can be thrown, such as a revoked proxy. */
function isModelFailure(thrown: unknown): thrown is AgentError {
  try {
    return thrown instanceof AgentError && thrown.model !== undefined;
  } catch {
    return false;
  }
}
