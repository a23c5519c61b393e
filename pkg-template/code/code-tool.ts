import { checkedTool, type RunsScripts } from "../bridge/tools.js";
import { anyString, checkFields, optional, refusingAs } from "../checks.js";
import { AgentError } from "../errors.js";
import type { ToolRegistry } from "../tool.js";
import { toolList } from "../tool-list.js";
import type { DepsOfAll } from "../types/deps.js";
import type { Tool } from "../types/tools.js";
import { sandboxSpec } from "./bridge.js";
import { declareTools } from "./declarations.js";
import { type CodeLimits, checkLimits, type Limits } from "./limits.js";

/** The options of `codeTool`. */
export interface CodeToolOptions<
  Tools extends readonly Tool[] | ToolRegistry = readonly Tool[] | ToolRegistry,
> {
  /** The tools that a script may call. A registry is read once, when you call `codeTool`. */
  tools: Tools;
  /** The name by which the model calls it. Default: `"run_code"`. */
  name?: string | undefined;
  /** What one script may use. */
  limits?: CodeLimits | undefined;
}

const PARAMETERS = {
  type: "object",
  properties: { code: { type: "string", description: "The body of an async JavaScript function" } },
  required: ["code"],
};

/**
 * Returns a tool with which the model runs a script of its own over `tools`, in a sandbox. Each call in the script is
 * validated, approved, labelled and saved as a direct call is. The model receives only `{ value, logs }`.
 *
 * It needs the package `quickjs-wasi`. Throws `invalid_config` if an option is wrong.
 */
export function codeTool<const Tools extends readonly Tool[] | ToolRegistry>(
  options: CodeToolOptions<Tools>,
): Tool<{ code: string }, DepsOfAll<Tools>> {
  const checks = { tools: toolList, name: optional(anyString), limits: checkLimits };
  const {
    tools,
    name = "run_code",
    limits,
  } = refusingAs("invalid_config", () => checkFields(options, "options", checks));

  function execute(): never {
    const reason = "only an agent can run a script, since its calls need the agent's checks";
    throw new AgentError(
      "invalid_config",
      `${name} was called by hand, or its execute was replaced: ${reason}`,
    );
  }
  const runsScripts: RunsScripts = { $sandbox: () => sandboxSpec(tools, limits) };

  return checkedTool({
    name,
    // A getter, since the tools' schemas cannot be read before the core is loaded.
    get description() {
      return describe(tools, limits);
    },
    parameters: PARAMETERS,
    // A serial call in a script must not overlap the step's other calls either.
    serial: tools.some((tool) => tool?.serial),
    execute: Object.assign(execute, runsScripts),
  });
}

function describe(tools: Tool[], { calls }: Limits): string {
  const limit = calls === Infinity ? "" : ` A script may make up to ${calls} calls.`;
  return `Runs a script that calls the tools below. \`code\` is the body of an async function in plain JavaScript, with no types or imports.
Call a tool as \`await tools.name({ ... })\`, which throws if the tool fails. Use Promise.all for calls that can run together.${limit}
You receive only what the script returns and what it passes to console.log, so filter and sum in the script.
There is no network, file system or timer, and nothing is kept from one script to the next.

${declareTools(tools)}`;
}
