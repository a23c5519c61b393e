// Checks a definition, and makes of it the same arrangement that the combinators make.

import { encode, isObject } from "../../bridge/encode.js";
import {
  anyString,
  anything,
  checkFields,
  filledString,
  mustBe,
  oneOf,
  optional,
  refusingAs,
} from "../../checks.js";
import { Workflow } from "../workflow.js";
import { readBranch, readLoop, readMap, readParallel, readSequence } from "./arrangements.js";
import { fingerprintOf } from "./canonical.js";
import { computed } from "./computed.js";
import { failOnData, quote, refuse } from "./faults.js";
import { type DefinitionParts, type Parts, readParts } from "./parts.js";
import type { Reading, StepReader } from "./reading.js";
import { readAgent, readTool, readUse, readValue } from "./tasks.js";
import type { StepDefinition } from "./types.js";

const READERS: Record<StepDefinition["type"], StepReader> = {
  agent: readAgent,
  tool: readTool,
  use: readUse,
  value: readValue,
  sequence: readSequence,
  parallel: readParallel,
  branch: readBranch,
  loop: readLoop,
  map: readMap,
};
/** They are checked before the type's own fields. */
const COMMON_FIELDS = { type: anything, name: anything, saveAs: anything };
const ROOT = "definition";
/** The core reads JSON of up to 128 levels, and a step takes up to four. */
const MOST_STEP_LEVELS = 20;
const MOST_JSON_LEVELS = 100;

/**
 * Makes a workflow from its definition, which is JSON and holds no code. If the definition is wrong, throws
 * `invalid_config` with a message that starts with the path of the fault.
 */
export function fromDefinition<Input = unknown, Output = unknown>(
  definition: unknown,
  parts: DefinitionParts = {},
): Workflow<Input, Output> {
  return refusingAs("invalid_config", () => {
    if (typeof definition === "string") refuse(ROOT, "is a text: pass it through JSON.parse first");
    if (!isObject(definition)) mustBe(ROOT, "an object, such as { version: 1, step }");
    // A copy, so that later changes to the object reach no run.
    const copy: { step?: unknown } = JSON.parse(encode(definition, "invalid_config", undefined, ROOT));
    if (isDeeperThan(MOST_JSON_LEVELS, copy)) refuse(ROOT, `nests more than ${MOST_JSON_LEVELS} levels deep`);
    if (definition.version !== 1)
      refuse(`${ROOT}.version`, "must be 1, the only one that this release reads");

    const reader = new DefinitionReader(readParts(parts));
    const { step } = checkFields(copy, ROOT, {
      version: anything,
      name: optional(anyString),
      description: optional(anyString),
      step: (value, path) => reader.read(value, path, 1),
    });
    // In a sequence, since the history needs a key for a step that stands alone.
    return new Workflow({ adapted: { sequence: [step] }, name: "", fingerprint: fingerprintOf(copy.step) });
  });
}

class DefinitionReader {
  readonly #parts: Parts;
  readonly #pathsByName = new Map<string, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  read(step: unknown, path: string, level: number): object {
    if (!isObject(step)) mustBe(path, "a step, which is an object with a type");
    if (level > MOST_STEP_LEVELS) refuse(path, `lies more than ${MOST_STEP_LEVELS} steps deep`);
    const type = oneOf(Object.keys(READERS) as StepDefinition["type"][])(step.type, `${path}.type`);
    const name = this.#takeName(step.name, path);
    const saveAs = optional(filledString)(step.saveAs, `${path}.saveAs`)?.trim();

    const fields: Reading["fields"] = (checks) => {
      const { type, name, saveAs, ...own } = checkFields(step, path, { ...COMMON_FIELDS, ...checks });
      return own as never;
    };
    const inner = (value: unknown, at: string) => this.read(value, at, level + 1);
    const { spec, convertInput } = READERS[type]({ path, name, parts: this.#parts, fields, step: inner });
    if (saveAs === undefined) return { adapted: spec, name, input: convertInput && computed(convertInput) };

    // Asked before the step runs, since its effects could not be taken back.
    const input = computed((given) => {
      if (!isObject(given)) failOnData(`${path}.saveAs`, `needs an object as input, but got ${quote(given)}`);
      return convertInput ? convertInput(given) : given;
    });
    const output = computed(([given, made]: [object, unknown]) => ({ ...given, [saveAs]: made }));
    return { adapted: spec, name, input, output };
  }

  #takeName(given: unknown, path: string): string {
    const name = optional(filledString)(given, `${path}.name`) ?? path.slice(`${ROOT}.`.length);
    const other = this.#pathsByName.get(name);
    if (other) refuse(`${path}.name`, `is ${quote(name)}, as is that of ${other}`);
    this.#pathsByName.set(name, path);
    return name;
  }
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}
