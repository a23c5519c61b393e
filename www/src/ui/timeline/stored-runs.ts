// What the history itself knows of runs that this page did not watch: each step's time and usage.

import type { ContextNode } from "agentfold";
import { countErrors, OUTCOME_NAMES } from "../../state/call-outcome";
import { endingOf } from "../../state/endings";
import { type CallWithResult, callsIn, scriptsByNode } from "../../state/scripts";
import type { Bar } from "../../state/timeline";
import { describe } from "../tree/describe";

export interface TimelineRun {
  title: string;
  bars: Bar[];
  isStored?: boolean;
}

interface Row {
  /** A message has no bar, unless it starts a script or its run was cut short before any reply. */
  bar?: Omit<Bar, "depth">;
  /** The list that this row is in. */
  siblings: Row[];
  children: Row[];
}

export function storedRuns(nodes: ContextNode[]): TimelineRun[] {
  const runs: { title: string; rows: Row[] }[] = [];
  const placed = new Map<string | undefined, { node: ContextNode; row: Row }>();

  /** Scripts and sub-agents can run at the same time, so their nodes are not next to each other. */
  function listFor(node: ContextNode): Row[] | undefined {
    const parent = placed.get(node.parentId);
    if (node.child === undefined || !parent) return runs.at(-1)?.rows;
    const isBelow = node.child !== parent.node.child || parent.row.bar?.kind === "script";
    return isBelow ? parent.row.children : parent.row.siblings;
  }

  for (const node of nodes) {
    const startsRun = runs.length === 0 || (node.kind === "message" && node.child === undefined);
    if (startsRun) runs.push({ title: describe(node).what, rows: [] });
    const row: Row = { bar: barOf(node), siblings: listFor(node) ?? [], children: [] };
    row.siblings.push(row);
    placed.set(node.id, { node, row });
  }
  const shown = runs.map(({ title, rows }) => ({ title, bars: flatten(rows, 0), isStored: true }));
  return shown.filter(({ bars }) => bars.length > 0);
}

function barOf(node: ContextNode): Row["bar"] {
  const { startedAt: start, durationMs, usage } = node;
  const end = start + durationMs;
  const { who, what } = describe(node);
  const script = scriptsByNode.value.get(node.id);
  if (node === script?.start) {
    const shortfall = shortfallOf([script], "tool_failed");
    const callCount = script.calls.length;
    return { kind: "script", name: "script", start, end: script.endedAt, callCount, ...shortfall };
  }
  const shortfall = shortfallOf(callsIn(node.messages), "tool_error");
  if (script) return { kind: "tool", name: what, start, end, ...shortfall };
  const mark = [shortfall.mark, endingOf(node)?.mark].filter(Boolean).join(", ");
  if (node.kind !== "message") return { ...usage, kind: "model", name: who, note: what, mark, start, end };
  return mark ? { kind: "agent", name: "assistant", mark, start, end } : undefined;
}

function shortfallOf(calls: CallWithResult[], failureCode: string): Pick<Bar, "failure" | "mark"> {
  const outcomes = countErrors(calls).map(({ outcome }) => outcome);
  const marks = outcomes.filter((outcome) => outcome !== "failed").map((outcome) => OUTCOME_NAMES[outcome]);
  return { failure: outcomes.includes("failed") ? { code: failureCode } : undefined, mark: marks.join(", ") };
}

function flatten(rows: Row[], depth: number): Bar[] {
  return rows.flatMap(({ bar, children }) => {
    const below = flatten(children, depth + 1);
    return bar ? [{ ...bar, depth }, ...below] : below;
  });
}
