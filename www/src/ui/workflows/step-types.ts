// How each type of step is shown.

import {
  Bot,
  Braces,
  Columns3,
  Group,
  ListChecks,
  type LucideIcon,
  Puzzle,
  Repeat,
  Split,
  Wrench,
} from "lucide-preact";
import { isRecord } from "../../state/repair";
import type { Step, StepType } from "../../state/workflows/tree";

export const STEP_TYPES: Record<StepType, { title: string; icon: LucideIcon; purpose: string }> = {
  agent: { title: "Agent", icon: Bot, purpose: "Asks a model, which may call tools." },
  tool: { title: "Tool", icon: Wrench, purpose: "Calls one of your tools." },
  value: { title: "Value", icon: Braces, purpose: "Picks fields, or builds a text or an object." },
  use: {
    title: "Own step",
    icon: Puzzle,
    purpose: "Runs a step of your program's. The playground has none.",
  },
  branch: { title: "Branch", icon: Split, purpose: "Takes the first column whose condition holds." },
  map: { title: "For each", icon: ListChecks, purpose: "Runs its steps for each item of a list." },
  loop: { title: "Loop", icon: Repeat, purpose: "Repeats its steps until a condition holds." },
  parallel: { title: "Parallel", icon: Columns3, purpose: "Runs its columns at once, on the same input." },
  sequence: {
    title: "Group",
    icon: Group,
    purpose: "Keeps steps together, to move them or save their output.",
  },
};

export const CONTAINER_TYPES: StepType[] = ["branch", "map", "loop", "parallel", "sequence"];
export const ADDABLE_TYPES: StepType[] = ["agent", "tool", "value", ...CONTAINER_TYPES];

export const OPERATORS: Record<string, string> = {
  equals: "equals",
  notEquals: "does not equal",
  greaterThan: "is greater than",
  atLeast: "is at least",
  lessThan: "is less than",
  atMost: "is at most",
  contains: "contains",
  isEmpty: "is empty",
  isNotEmpty: "is not empty",
};

export function nameOf({ type, fields: { name } }: Step): string {
  return typeof name === "string" && name.trim() ? name : STEP_TYPES[type].title;
}

/** The line below its name. */
export function summaryOf({ type, fields }: Step): string {
  const details: Partial<Record<StepType, unknown>> = {
    agent: [fields.model].flat()[0],
    tool: fields.tool,
    use: fields.use,
    value: fields.value,
    map: fields.items,
    loop: `until ${describeCondition(fields.until)}`,
  };
  const { title } = STEP_TYPES[type];
  return details[type] ? `${title} · ${withoutBraces(details[type])}` : title;
}

export function describeCondition(condition: unknown): string {
  if (!isRecord(condition)) return "…";
  const { all, any, not, left, op, right } = condition;
  if (Array.isArray(all)) return all.map(describeCondition).join(" and ");
  if (Array.isArray(any)) return any.map(describeCondition).join(" or ");
  if (not) return `not (${describeCondition(not)})`;
  return `${withoutBraces(left)} ${OPERATORS[withoutBraces(op)] ?? "…"} ${withoutBraces(right)}`.trim();
}

function withoutBraces(value: unknown): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return text.replace(/\{\{\s*(?:(?:input|output)\.)?(.*?)\}\}/g, "$1");
}
