// The descriptions are all that a model learns of the format.

import type { JsonSchema } from "../../types/schemas.js";
import { COMPARISON_NAMES, EMPTINESS_NAMES } from "./condition.js";

const STEP = { $ref: "#/$defs/step" };
const CONDITION = { $ref: "#/$defs/condition" };
const COUNT = { type: "integer", minimum: 1 };
const TEXT = { type: "string" };

const text = (description: string) => ({ ...TEXT, description });
const template = (description: string) => ({ description: `A template: ${description}` });
const listOf = (items: object) => ({ type: "array", items, minItems: 1 });

function object(required: Record<string, object>, optional: Record<string, object> = {}) {
  const properties = { ...required, ...optional };
  return { type: "object", properties, required: Object.keys(required), additionalProperties: false };
}

function step(type: string, description: string, required: Record<string, object>, optional = {}) {
  const all = object({ type: { enum: [type] }, ...required }, { ...optional, name: TEXT, saveAs: TEXT });
  return { description, ...all };
}

const STEPS = [
  step(
    "agent",
    "Asks a model. Its output is the model's text, or a value that fits `output`.",
    { model: { description: "A model's id, or ids to try in order", anyOf: [TEXT, listOf(TEXT)] } },
    {
      system: text("Fixed instructions, with no placeholders"),
      prompt: text("A template. Default: the input"),
      tools: { type: "array", items: TEXT, description: "The names of the tools that the model may call" },
      output: {
        type: "object",
        description: "A JSON Schema. Use it when a later step reads fields of the answer",
      },
      maxSteps: COUNT,
      maxTokens: COUNT,
      temperature: { type: "number" },
    },
  ),
  step(
    "tool",
    "Calls a tool. Its output is the tool's result.",
    { tool: text("The tool's name") },
    { args: { ...template("the arguments. Default: the input"), anyOf: [{ type: "object" }, TEXT] } },
  ),
  step(
    "use",
    "Runs a step that the application supplies.",
    { use: text("The name of that step") },
    { input: template("what it receives. Default: the input") },
  ),
  step("value", "Makes a value from its input.", { value: template("the output") }),
  step("sequence", "Runs steps in order. Each receives the output of the one before.", {
    steps: listOf(STEP),
  }),
  step("parallel", "Runs steps at once, on the same input. Its output has theirs under the same keys.", {
    steps: { type: "object", additionalProperties: STEP, minProperties: 1 },
  }),
  step(
    "branch",
    "Runs the first case whose condition holds, or else `otherwise`. Without that, it passes its input on.",
    { cases: listOf(object({ when: CONDITION, step: STEP })) },
    { otherwise: STEP },
  ),
  step(
    "loop",
    "Runs a step on its own output until `until` holds, which reads {{output}} and not {{input}}.",
    {
      step: STEP,
      until: CONDITION,
      maxRounds: COUNT,
    },
  ),
  step(
    "map",
    "Runs a step for each item of a list, and gives a list. Only `where` and `itemInput` can read {{item}} and " +
      "{{index}}. Within `step`, the item is {{input}}.",
    { step: STEP },
    {
      items: { ...template("the list. Default: the input"), anyOf: [TEXT, { type: "array" }] },
      where: CONDITION,
      itemInput: template("what `step` receives. Default: the item"),
      concurrency: COUNT,
      onError: {
        enum: ["fail", "collect"],
        description:
          "With collect, each output is { ok: true, value } or { ok: false, error: { code, message } }",
      },
    },
  ),
];

const CONDITIONS = [
  object({ left: template("one value"), op: { enum: COMPARISON_NAMES }, right: template("the other value") }),
  object({ left: template("the value"), op: { enum: EMPTINESS_NAMES } }),
  object({ all: listOf(CONDITION) }),
  object({ any: listOf(CONDITION) }),
  object({ not: CONDITION }),
];

/**
 * The JSON Schema of a definition. Give it to an agent as `output` to have a model write a workflow, and tell the
 * model which models and tools there are. `fromDefinition` then checks the names and the placeholders.
 */
export const workflowSchema: JsonSchema = {
  description:
    "A workflow. Each step sees only its input. A step with `saveAs` passes its input on, which must be an object, " +
    "with its output added as that field: use it to keep data for later steps. No two steps may have the same " +
    "`name`. A template is any JSON whose strings can hold placeholders, such as {{input}} or " +
    "{{input.items[0].name}}. A string that is one placeholder gives the value with its type. {{input.note?}} may " +
    "be missing. Placeholders cannot compute.",
  ...object({ version: { type: "integer", enum: [1] }, step: STEP }, { name: TEXT, description: TEXT }),
  $defs: { step: { anyOf: STEPS }, condition: { anyOf: CONDITIONS } },
};
