// The models, tools and steps that a definition can name.

import { Agent } from "../../agent.js";
import { isObject } from "../../bridge/encode.js";
import { definedTool } from "../../bridge/tools.js";
import { anything, type Check, checkFields, filledString, mustBe, optional } from "../../checks.js";
import { ModelRegistry } from "../../models.js";
import type { ToolRegistry } from "../../tool.js";
import { toolList } from "../../tool-list.js";
import type { Settings } from "../../types/options.js";
import type { Tool } from "../../types/tools.js";
import { type StepOrTool, stepSpec } from "../workflow.js";
import { placingErrors, quote, refuse } from "./faults.js";

/** All that a definition can reach. It can name nothing else. */
export interface DefinitionParts {
  /** The models that `agent` steps name by id. */
  models?: ModelRegistry | undefined;
  /** The tools that `tool` and `agent` steps name. A registry is read once, when you call `fromDefinition`. */
  tools?: readonly Tool[] | ToolRegistry | undefined;
  /** Your own agents, tools, workflows and functions, which `use` steps name by key. */
  steps?: Record<string, StepOrTool> | undefined;
  /** Options for every `agent` step, which a definition cannot set or remove. No hook is called for a `tool` step. */
  agentOptions?: Pick<Settings, "hooks" | "timeouts" | "retry" | "fold"> | undefined;
}

/** Each check takes a name, and gives what it names. */
export interface Parts {
  /** What every agent is made with. */
  agentOptions: object;
  modelId: Check<string>;
  tool: Check<Tool>;
  step: Check<unknown>;
}

/** `new Agent` checks their values. */
const AGENT_OPTIONS = { hooks: anything, timeouts: anything, retry: anything, fold: anything };

export function readParts(given: DefinitionParts): Parts {
  const {
    models = new ModelRegistry(),
    tools = [],
    steps = {},
    agentOptions,
  } = checkFields(given, "parts", {
    models: optional((value, path) =>
      value instanceof ModelRegistry ? value : mustBe(path, "a ModelRegistry"),
    ),
    tools: optional(toolList),
    agentOptions: optional((value, path) => checkFields(value, path, AGENT_OPTIONS)),
    steps: optional((value, path) => (isObject(value) ? value : mustBe(path, "an object of steps, by name"))),
  });
  // Checked apart from any step, so that the definition is not blamed for them.
  if (agentOptions)
    placingErrors("parts.agentOptions", () => new Agent({ ...agentOptions, models, model: "any" } as never));
  const toolsByName = new Map(tools.map((tool) => [definedTool(tool).name, tool]));
  if (toolsByName.size < tools.length) refuse("parts.tools", "has two tools with one name");
  for (const [name, step] of Object.entries(steps)) {
    if (stepSpec(step) === null) mustBe(`parts.steps.${name}`, "an agent, a tool, a workflow or a function");
  }
  return {
    agentOptions: { ...agentOptions, models },
    modelId: among("models", new Map(models.list().map(({ id }) => [id, id]))),
    tool: among("tools", toolsByName),
    step: among("steps", new Map(Object.entries(steps))),
  };
}

function among<Value>(kind: string, known: Map<string, Value>): Check<Value> {
  return (value, path) => {
    const found = known.get(filledString(value, path).trim());
    if (found !== undefined) return found;
    const names = [...known.keys()].join(", ") || "none";
    return refuse(path, `is ${quote(value)}, but the ${kind} are: ${names}`);
  };
}
