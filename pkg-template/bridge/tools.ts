// Describes tools to the core.

import { AgentError } from "../errors.js";
import type { Tool } from "../types/tools.js";
import { describeChild } from "./children.js";
import { canLoad, core, enter } from "./core.js";
import { define, encode, isObject } from "./encode.js";
import { type CallInput, execute } from "./execute.js";
import { refuseForeignTools } from "./foreign.js";
import { type Envelope, open, wrap } from "./handler.js";
import { encodeResult } from "./results.js";
import { schemaSpec } from "./schema.js";
import { type Definition, type Describe, Table } from "./table.js";

/** A tool that the core has accepted. */
interface DefinedTool {
  name: string;
  description?: string;
  /** As JSON Schema. */
  parameters: string;
  definition: Definition;
}

/** The `execute` of a `codeTool`. It holds the sandbox, so that a copy of the tool with a `scope` added has it too. */
export interface RunsScripts {
  $sandbox?(): object;
}

const defined = new WeakMap<Tool, DefinedTool>();

/** Anything but tools or their registry stays as it is, for the core to refuse by name. */
export function toolSpecs(tools: unknown): unknown {
  const describe = (tools as { $describe?: Describe } | undefined)?.$describe;
  if (describe) return { $registry: describe };
  refuseForeignTools(tools);
  if (!Array.isArray(tools)) return tools;
  return tools.map((tool) => (isObject(tool) ? definedTool(tool as never).definition : tool));
}

/** A module may define its tools before the core is loaded. They are checked on first use then. */
export function checkedTool<Defined extends Tool>(tool: Defined): Defined {
  Object.freeze(tool);
  if (canLoad()) definedTool(tool);
  return tool;
}

/** Checks the tool the first time that it is seen. */
export function definedTool(tool: Tool): DefinedTool {
  if (!isObject(tool)) throw new AgentError("invalid_config", "a tool must be an object, as tool() makes it");
  const known = defined.get(tool) ?? defineWithFallback(tool);
  defined.set(tool, known);
  return known;
}

/** `$fallbackParameters` stand in for parameters that the core refuses. */
function defineWithFallback(original: Tool & { $fallbackParameters?: Tool["parameters"] }): DefinedTool {
  const { $fallbackParameters: parameters, ...tool } = original;
  if (!parameters) return defineTool(original);
  try {
    return defineTool(tool);
  } catch {
    // A fault in anything but the schema is thrown again here.
    return defineTool({ ...tool, parameters });
  }
}

function defineTool(tool: Tool): DefinedTool {
  try {
    refuseForeignTools(tool);
    const output = tool.output === undefined ? undefined : schemaSpec(tool.output, "output", false);
    const { needsApproval } = tool;
    const spec = {
      ...tool,
      parameters: schemaSpec(tool.parameters, "parameters", true),
      output,
      execute: wrap<CallInput>(tool.execute, async (input, environment) => {
        return encodeResult(await execute(tool, input, environment), output?.validate && environment.table);
      }),
      needsApproval: wrap<Envelope>(needsApproval, async (args, { deps, table }) => {
        const isNeeded =
          typeof needsApproval === "function" && (await needsApproval(open(args, table), { deps }));
        return String(Boolean(isNeeded));
      }),
      $child: describeChild(tool),
      $sandbox: (tool.execute as RunsScripts | undefined)?.$sandbox?.(),
    };
    const table = new Table();
    const json = encode(spec, "invalid_config", table);
    const parameters = enter(core(), (instance) => instance.defineTool(table, json));
    spec.parameters.json = parameters;
    return { name: spec.name, description: spec.description, parameters, definition: define(spec) };
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    const name = typeof tool.name === "string" ? ` "${tool.name}"` : "";
    throw new AgentError(error.code, `tool${name}: ${error.message}`, error);
  }
}
