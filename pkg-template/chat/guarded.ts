// Finds what cannot work on a history that the client keeps: the client could forge an approval, or strip a label.

import type { DescribeChild } from "../bridge/children.js";
import { isObject } from "../bridge/encode.js";
import type { Scope } from "../types/messages.js";

export interface Guarded {
  /** As in `the tool "pay" needs approval`. */
  reason: string;
  isScope: boolean;
}

/** The parts of a program's spec that say what it holds. */
interface Spec {
  agent?: { name?: string; scope?: Scope; tools?: ToolSpec[] | { toJSON(): ToolSpec[] } };
  workflow?: Spec;
  sequence?: Spec[];
  parallel?: Record<string, Spec>;
  branch?: Record<string, Spec>;
  choose?: Spec;
  loop?: Spec;
}

interface ToolSpec {
  name: string;
  scope?: Scope;
  needsApproval?: unknown;
  execute?: Partial<DescribeChild>;
}

/** Searches to any depth. The top agent's own scope is no trouble, since each run applies it anew. */
export function* findGuarded(
  program: object,
  isChild: boolean,
  seen = new Set<unknown>(),
): Generator<Guarded> {
  const { agent, workflow, sequence = [], parallel, branch, choose, loop }: Spec = program;
  for (const step of [workflow, choose, loop, ...sequence, ...Object.values(parallel ?? branch ?? {})]) {
    if (step) yield* findGuarded(step, true, seen);
  }
  if (!agent) return;
  if (isChild && hasLabels(agent.scope)) {
    yield { reason: `a sub-agent has the scope "${agent.scope}"`, isScope: true };
  }
  const tools = agent.tools && "toJSON" in agent.tools ? agent.tools.toJSON() : agent.tools;
  for (const { name, scope, needsApproval, execute } of Array.isArray(tools) ? tools.filter(isObject) : []) {
    if (hasLabels(scope)) yield { reason: `the tool "${name}" has a scope`, isScope: true };
    if (needsApproval) yield { reason: `the tool "${name}" needs approval`, isScope: false };
    if (isChild && !execute)
      yield { reason: `a sub-agent's tool "${name}" waits for a result`, isScope: false };
    if (!execute?.child || seen.has(execute.child)) continue;
    seen.add(execute.child);
    yield* findGuarded(execute.child.$spec(), true, seen);
  }
}

function hasLabels(scope: Scope | undefined): boolean {
  return [scope ?? []].flat().length > 0;
}
