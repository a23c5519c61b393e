// What the history itself knows of runs that this page did not watch: each step's time and usage.

import type { ContextNode } from "agentfold";
import type { Bar } from "../../state/timeline";
import { describe } from "../tree/describe";

export interface ShownRun {
  title: string;
  bars: Bar[];
  isStored?: boolean;
}

export function storedRuns(nodes: ContextNode[]): ShownRun[] {
  const runs: ShownRun[] = [];
  for (const node of nodes) {
    const { kind, child, startedAt: start, durationMs, usage } = node;
    const { who, what } = describe(node);
    const startsRun = runs.length === 0 || (kind === "message" && child === undefined);
    if (startsRun) runs.push({ title: what, bars: [], isStored: true });
    if (kind === "message") continue;
    const depth = child === undefined ? 0 : 1;
    const bar: Bar = {
      ...usage,
      kind: "model",
      name: who,
      note: what,
      depth,
      start,
      end: start + durationMs,
    };
    runs.at(-1)?.bars.push(bar);
  }
  return runs.filter(({ bars }) => bars.length > 0);
}
