// Each time that a run has come to a step. Only steps that do work are in the history, so the input and the output of
// a step that holds others are put together from theirs.

import { isRecord } from "../repair";
import type { State, StepOutcome } from "./tasks";
import { type Column, nameInRun, type Step } from "./tree";

export interface Pass extends StepOutcome {
  /** The numbers of its item or its round, such as ` #2`. */
  numbers: string;
  /** Its input before any template, which is what its placeholders read. */
  given: unknown;
}

/** The state that says most comes first. */
const STATES: State[] = ["waiting", "running", "failed", "denied", "stopped", "done"];

export function overallState(outcomes: StepOutcome[]): State | undefined {
  return STATES.find((state) => outcomes.some((outcome) => outcome.state === state));
}

/** By the step's path. `whole` is how the run itself stands. */
export function readPasses(
  root: Column,
  tasks: Map<string, StepOutcome>,
  whole: StepOutcome,
): Map<string, Pass[]> {
  const reader = new PassReader(tasks, whole.state);
  const last = reader.readColumn(root, "", whole.input);
  if (last && whole.state === "done")
    Object.assign(last, { state: "done", output: last.output ?? whole.output });
  return reader.passes;
}

class PassReader {
  readonly passes = new Map<string, Pass[]>();
  readonly #tasks: Map<string, StepOutcome>;
  /** The state of a step that has begun, and has parts that have not. */
  readonly #unfinished: State;

  constructor(tasks: Map<string, StepOutcome>, runState: State) {
    this.#tasks = tasks;
    this.#unfinished = runState;
  }

  /** `undefined` if none of its steps has begun. */
  readColumn({ steps }: Column, numbers: string, input: unknown): StepOutcome | undefined {
    let previous: Pass | undefined;
    let data = input;
    for (const step of steps) {
      const pass = this.#readStep(step, numbers, data);
      if (!pass) return previous && this.#join([previous, undefined], input, undefined);
      if (previous) previous.state = "done";
      data = passedOn(step, data, pass);
      previous = pass;
    }
    return previous && this.#join([previous], input, data);
  }

  #readStep(step: Step, numbers: string, input: unknown): Pass | undefined {
    const outcome = this.#outcomeOf(step, numbers, input);
    if (!outcome) return undefined;
    const pass = { ...outcome, numbers, given: input };
    if (!this.passes.has(step.path)) this.passes.set(step.path, []);
    this.passes.get(step.path)?.push(pass);
    return pass;
  }

  #outcomeOf(step: Step, numbers: string, input: unknown): StepOutcome | undefined {
    // That of a branch is its choice, and that of a map is its list.
    const own = this.#tasks.get(nameInRun(step) + numbers);
    const [first] = step.columns;
    if (!first) return own;
    if (step.type === "sequence") return this.readColumn(first, numbers, input);
    if (step.type === "loop") return this.#readLoop(first, numbers, input);
    if (step.type === "parallel") {
      const parts = step.columns.map((column) => this.readColumn(column, numbers, input));
      const outputs = step.columns.map(({ key }, index) => [key, parts[index]?.output]);
      return parts.some(Boolean) ? this.#join(parts, input, Object.fromEntries(outputs)) : undefined;
    }
    if (own?.state !== "done") return own;
    return step.type === "map"
      ? this.#readMap(step, first, numbers, own)
      : this.#readBranch(step, numbers, own);
  }

  #readBranch({ columns }: Step, numbers: string, choice: StepOutcome): StepOutcome {
    const chosen = columns.at(typeof choice.output === "number" ? choice.output - 1 : -1);
    if (!chosen?.steps.length) return { ...choice, output: choice.input };
    const part = this.readColumn(chosen, numbers, choice.input);
    return this.#join([part], choice.input, part?.output);
  }

  #readLoop(body: Column, numbers: string, input: unknown): StepOutcome | undefined {
    let last: StepOutcome | undefined;
    for (let round = 1; ; round++) {
      const next = this.readColumn(body, `${numbers} #${round}`, last ? last.output : input);
      if (!next) return last && this.#join([last], input, last.output);
      last = next;
    }
  }

  #readMap({ fields }: Step, body: Column, numbers: string, list: StepOutcome): StepOutcome {
    const items: unknown[] = Array.isArray(list.output) ? list.output : [];
    let parts = items.map((item, index) => this.readColumn(body, `${numbers} #${index + 1}`, item));
    if (fields.onError === "collect") parts = parts.map((part) => part && collected(part));
    const outputs = parts.map((part) => part?.output);
    return this.#join(parts, list.input, outputs);
  }

  /** `output` counts only if every part is done. */
  #join(parts: (StepOutcome | undefined)[], input: unknown, output: unknown): StepOutcome {
    const begun = parts.filter((part) => part !== undefined);
    const state = overallState(begun) ?? "done";
    const isWhole = begun.length === parts.length && begun.every((part) => part.output !== undefined);
    if (state === "done" && isWhole) return { state, input, output, pending: [] };
    const note = begun.find((part) => part.state === state)?.note;
    return {
      state: state === "done" ? this.#unfinished : state,
      input,
      output: undefined,
      note,
      pending: [],
    };
  }
}

function passedOn({ fields: { saveAs } }: Step, input: unknown, { state, output }: StepOutcome): unknown {
  if (state !== "done" || output === undefined) return undefined;
  if (typeof saveAs !== "string") return output;
  return isRecord(input) ? { ...input, [saveAs.trim()]: output } : undefined;
}

function collected(item: StepOutcome): StepOutcome {
  if (item.state === "failed" || item.state === "denied")
    return { ...item, state: "done", output: { ok: false, error: { message: item.note } } };
  return item.output === undefined ? item : { ...item, output: { ok: true, value: item.output } };
}
