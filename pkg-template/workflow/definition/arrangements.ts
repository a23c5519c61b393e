// The steps of a definition that hold other steps.

import { isObject } from "../../bridge/encode.js";
import { type Check, checkFields, count, mustBe, optional } from "../../checks.js";
import { MAP_OPTIONS, mapSpec } from "../map.js";
import { computed, computedStep } from "./computed.js";
import { readCondition } from "./condition.js";
import { atLeastOne, failOnData, quote, refuse } from "./faults.js";
import { inputTemplate, type StepReader } from "./reading.js";
import { isOnePlaceholder, readTemplate } from "./template.js";

const ITEM_ROOTS = ["item", "index", "input"];

export const readSequence: StepReader = ({ fields, step }) => {
  const { steps } = fields({ steps: atLeastOne("step", step) });
  return { spec: { sequence: steps } };
};

export const readParallel: StepReader = ({ path, fields, step }) => {
  const { steps } = fields({
    steps: (value, at) =>
      isObject(value) ? Object.entries(value) : mustBe(at, "an object of steps, by key"),
  });
  if (steps.length === 0) refuse(`${path}.steps`, "needs at least one step");
  const specs = steps.map(([key, inner]) => [key, step(inner, `${path}.steps.${key}`)]);
  return { spec: { parallel: Object.fromEntries(specs) } };
};

/** The choice is a child with the branch's own name. Its output is the case's number, or `"otherwise"`. */
export const readBranch: StepReader = ({ name, fields, step }) => {
  const when = (value: unknown, at: string) => readCondition(value, at, ["input"]);
  const { cases, otherwise } = fields({
    cases: atLeastOne("case", (value, at) => checkFields(value, at, { when, step })),
    otherwise: optional(step),
  });
  const choose = computedStep((input) => {
    const index = cases.findIndex(({ when }) => when({ input }));
    return index < 0 ? "otherwise" : index + 1;
  });
  const branch = {
    ...Object.fromEntries(cases.map(({ step }, index) => [index + 1, step])),
    otherwise: otherwise ?? { adapted: computedStep((input) => input), name: `${name}.otherwise` },
  };
  return { spec: { branch, choose: { adapted: choose, name } } };
};

export const readLoop: StepReader = ({ fields, step }) => {
  const { until, maxRounds, ...rest } = fields({
    step,
    until: (value, at) => readCondition(value, at, ["output"]),
    maxRounds: count,
  });
  const options = { until: computed((output) => until({ output })), maxRounds };
  return { spec: { loop: rest.step, options, numbered: true } };
};

/** The list is made by a child with the map's own name. Its output has what each item's step receives. */
export const readMap: StepReader = ({ path, name, fields, step }) => {
  const { items, where, itemInput, ...rest } = fields({
    step,
    items: optional((value, at) => inputTemplate(listTemplate(value, at), at)),
    where: optional((value, at) => readCondition(value, at, ITEM_ROOTS)),
    itemInput: optional((value, at) => readTemplate(value, at, ITEM_ROOTS)),
    ...MAP_OPTIONS,
  });
  function listItems(input: unknown): unknown[] {
    const list = items ? (items(input) ?? []) : input;
    if (!Array.isArray(list)) failOnData(`${path}.items`, `must give a list, but gave ${quote(list)}`);
    const all = list.map((item, index) => ({ item, index, input }));
    const kept = where ? all.filter(where) : all;
    return kept.map((roots) => (itemInput ? (itemInput(roots) ?? null) : roots.item));
  }
  return { spec: { sequence: [{ adapted: computedStep(listItems), name }, mapSpec(rest.step, rest)] } };
};

const listTemplate: Check<unknown> = (value, path) =>
  Array.isArray(value) || isOnePlaceholder(value)
    ? value
    : mustBe(path, 'a list, or one placeholder such as "{{input.orders}}"');
