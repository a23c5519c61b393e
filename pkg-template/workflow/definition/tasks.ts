// The steps of a definition that do work themselves.

import { Agent } from "../../agent.js";
import { isObject } from "../../bridge/encode.js";
import { definedTool } from "../../bridge/tools.js";
import { anyString, anything, type Check, count, listOf, mustBe, optional } from "../../checks.js";
import type { Tool } from "../../types/tools.js";
import { stepSpec, Workflow } from "../workflow.js";
import { computedStep } from "./computed.js";
import { atLeastOne, placingErrors, refuse } from "./faults.js";
import { inputTemplate, type StepReader } from "./reading.js";
import { isOnePlaceholder, toText } from "./template.js";

interface ObjectSchema {
  required?: string[];
  properties?: object;
  additionalProperties?: unknown;
  patternProperties?: object;
}

export const readAgent: StepReader = ({ path, parts, fields }) => {
  const modelIds: Check<string[]> = (value, at) => {
    if (!Array.isArray(value)) return [parts.modelId(value, at)];
    return atLeastOne("model", parts.modelId)(value, at);
  };
  const { prompt, ...options } = fields({
    model: modelIds,
    system: optional(fixedText),
    prompt: optional((value, at) => inputTemplate(anyString(value, at), at)),
    tools: optional(listOf(parts.tool)),
    output: optional((value, at) => (isObject(value) ? value : mustBe(at, "a JSON Schema"))),
    maxSteps: optional(count),
    maxTokens: optional(count),
    temperature: optional((value, at) => (typeof value === "number" ? value : mustBe(at, "a number"))),
  });
  const agent = placingErrors(path, () => new Agent({ ...options, ...parts.agentOptions } as never));
  return { spec: unnamedSpec(agent), convertInput: prompt && ((input) => toText(prompt(input))) };
};

export const readTool: StepReader = ({ path, parts, fields }) => {
  const { tool, args } = fields({ tool: parts.tool, args: (value) => value ?? undefined });
  if (args === undefined) return { spec: unnamedSpec(tool) };
  checkArgs(args, tool, `${path}.args`);
  return { spec: unnamedSpec(tool), convertInput: inputTemplate(args, `${path}.args`) };
};

export const readUse: StepReader = ({ parts, fields }) => {
  const { use, input } = fields({ use: parts.step, input: optional(inputTemplate) });
  return { spec: unnamedSpec(use), convertInput: input };
};

export const readValue: StepReader = ({ path, fields }) => {
  const { value } = fields({ value: anything });
  if (value === undefined) refuse(`${path}.value`, "is missing");
  return { spec: computedStep(inputTemplate(value, `${path}.value`)) };
};

/** Only the definition names its steps. */
function unnamedSpec(step: unknown): unknown {
  const spec = stepSpec(step);
  return isObject(spec) && !(step instanceof Workflow) ? { ...spec, name: undefined } : spec;
}

/** An agent is made once, and a prompt cache needs the same beginning each time. */
const fixedText: Check<string> = (value, path) =>
  /\{\{\s*(input|item|index|output)\b/.test(anyString(value, path))
    ? refuse(path, "cannot read the input: put its placeholders in prompt")
    : (value as string);

/** The values are known only in a run, and the tool's schema checks them then. */
function checkArgs(args: unknown, tool: Tool, path: string): void {
  if (isOnePlaceholder(args)) return;
  if (!isObject(args)) mustBe(path, 'an object, or one placeholder such as "{{input.order}}"');
  const schema: ObjectSchema = JSON.parse(definedTool(tool).parameters);
  const { required = [], properties = {}, additionalProperties, patternProperties } = schema;
  const missing = required.find((name) => !Object.hasOwn(args, name));
  if (missing !== undefined) refuse(path, `lacks "${missing}", which ${tool.name} requires`);
  const unknown = Object.keys(args).find((name) => !Object.hasOwn(properties, name));
  if (unknown !== undefined && additionalProperties === false && !patternProperties) {
    refuse(path, `has "${unknown}", but ${tool.name} takes only: ${Object.keys(properties).join(", ")}`);
  }
}
