// A definition as the editor sees it: every step that holds others has columns, and a column is a list of steps.
//
// A definition that is being edited may be wrong in any field. Only its nesting must be readable.

import type { StepDefinition } from "agentfold/workflow";
import { isRecord } from "../repair";

export type StepType = StepDefinition["type"];
export type Fields = Record<string, unknown>;

/** A definition, which may not be valid. */
export type DraftDefinition = Fields;

export interface Step {
  /** Where it stands, such as `0.2/1.0`: each column's index, and the step's index in that column. */
  id: string;
  /** As the library's messages give it. */
  path: string;
  type: StepType;
  /** All but its type and its columns. */
  fields: Fields;
  columns: Column[];
}

export interface Column {
  id: string;
  /** In `parallel`. */
  key?: string;
  /** In `branch`, whose last column has none and stands for `otherwise`. */
  when?: unknown;
  steps: Step[];
}

export const ROOT_PATH = "definition";

export function readTree(draft: unknown): Column {
  return readColumn(objectAt(draft, ROOT_PATH).step, "0", `${ROOT_PATH}.step`);
}

export function writeTree(draft: DraftDefinition, root: Column): DraftDefinition {
  return { ...draft, step: writeColumn(root) };
}

/** In the order in which they are read. */
export function stepsIn(column: Column): Step[] {
  return column.steps.flatMap((step) => [step, ...step.columns.flatMap(stepsIn)]);
}

export function columnsIn(root: Column): Column[] {
  return [root, ...stepsIn(root).flatMap(({ columns }) => columns)];
}

/** All that these fields of its steps name, such as their models. */
export function namesIn(draft: DraftDefinition, fieldNames: string[]): string[] {
  const values = stepsIn(readTree(draft)).flatMap(({ fields }) => fieldNames.flatMap((name) => fields[name]));
  return [...new Set(values.filter((value) => typeof value === "string"))];
}

/** What a run's events call it. */
export function nameInRun({ fields: { name }, path }: Step): string {
  return typeof name === "string" ? name : path.slice(`${ROOT_PATH}.`.length);
}

/** A sequence with no settings of its own is the column itself. */
function readColumn(value: unknown, id: string, path: string): Column {
  const { type, steps, ...fields } = objectAt(value, path);
  const isPlain =
    type === "sequence" && Object.keys(fields).length === 0 && Array.isArray(steps) && steps.length !== 1;
  return isPlain ? readList(steps, id, path) : { id, steps: [readStep(value, `${id}.0`, path)] };
}

function readList(steps: unknown, id: string, path: string): Column {
  const read = (step: unknown, index: number) => readStep(step, `${id}.${index}`, `${path}.steps[${index}]`);
  return { id, steps: listAt(steps, `${path}.steps`).map(read) };
}

function readStep(value: unknown, id: string, path: string): Step {
  const { type, ...all } = objectAt(value, path);
  const column = (inner: unknown, index: number, at: string) =>
    readColumn(inner, `${id}/${index}`, path + at);
  switch (type) {
    case "agent":
    case "tool":
    case "use":
    case "value":
      return { id, path, type, fields: all, columns: [] };
    case "sequence": {
      const { steps, ...fields } = all;
      return { id, path, type, fields, columns: [readList(steps, `${id}/0`, path)] };
    }
    case "loop":
    case "map": {
      const { step, ...fields } = all;
      return { id, path, type, fields, columns: [column(step, 0, ".step")] };
    }
    case "parallel": {
      const { steps, ...fields } = all;
      const entries = Object.entries(objectAt(steps, `${path}.steps`));
      const columns = entries.map(([key, step], index) => ({ ...column(step, index, `.steps.${key}`), key }));
      return { id, path, type, fields, columns };
    }
    case "branch": {
      const { cases, otherwise, ...fields } = all;
      const columns: Column[] = listAt(cases, `${path}.cases`).map((entry, index) => {
        const { when, step } = objectAt(entry, `${path}.cases[${index}]`);
        return { ...column(step, index, `.cases[${index}].step`), when };
      });
      columns.push(column(otherwise ?? writeColumn({ id, steps: [] }), columns.length, ".otherwise"));
      return { id, path, type, fields, columns };
    }
    default:
      throw new Error(`${path}.type is ${JSON.stringify(type)}, which is no type of step`);
  }
}

function writeColumn({ steps }: Column): Fields {
  const [only] = steps;
  return only && steps.length === 1 ? writeStep(only) : { type: "sequence", steps: steps.map(writeStep) };
}

function writeStep({ type, fields, columns }: Step): Fields {
  const [first] = columns;
  const own = { type, ...fields };
  if (type === "parallel") {
    return { ...own, steps: Object.fromEntries(columns.map((column) => [column.key, writeColumn(column)])) };
  }
  if (!first) return own;
  if (type === "sequence") return { ...own, steps: first.steps.map(writeStep) };
  if (type !== "branch") return { ...own, step: writeColumn(first) };

  const cases = columns.slice(0, -1).map((column) => ({ when: column.when, step: writeColumn(column) }));
  const last = columns.at(-1);
  return last?.steps.length ? { ...own, cases, otherwise: writeColumn(last) } : { ...own, cases };
}

function objectAt(value: unknown, path: string): Fields {
  if (!isRecord(value)) throw new Error(`${path} must be an object`);
  return value;
}

function listAt(value: unknown, path: string): unknown[] {
  if (!Array.isArray(value)) throw new Error(`${path} must be a list`);
  return value;
}
