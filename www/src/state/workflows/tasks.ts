// What each child of a run has received and given, read from the history. So it is the same after a reload.

import type { AgentContext, ContextNode, Pending } from "agentfold";
import { textOf } from "../content";

export type State = "running" | "waiting" | "done" | "failed" | "stopped";

export interface Outcome {
  state: State;
  /** Either is `undefined` while it is not known. */
  input: unknown;
  output: unknown;
  error?: string;
  pending: Pending[];
}

/** What only a live run tells, by the child's name. */
export interface Live {
  texts: Map<string, string>;
  errors: Map<string, string>;
}

/** By the child's name, such as `Send #2`. */
export function readTasks(context: AgentContext, live: Live, isRunning: boolean): Map<string, Outcome> {
  const waiting = new Map(context.pending.map((pending) => [pending.callId, pending]));
  const nodesByChild = Map.groupBy(context.nodes(), ({ child }) => child);
  const tasks = new Map<string, Outcome>();
  for (const [name, nodes] of nodesByChild) {
    const [first, last] = [nodes[0], nodes.at(-1)];
    if (name === undefined || !first || !last) continue;
    const calls = last.messages.flatMap((message) => ("toolCalls" in message && message.toolCalls) || []);
    const pending = calls.flatMap(({ id }) => waiting.get(id) ?? []);
    const state = pending.length > 0 ? "waiting" : stateOf(last, live.texts.has(name), isRunning);
    const output = state === "done" ? valueIn(last) : live.texts.get(name);
    const error = state === "failed" ? (live.errors.get(name) ?? storedError(last)) : undefined;
    tasks.set(name, { state, input: valueIn(first), output, error, pending });
  }
  return tasks;
}

/** `isLive` tells of a child that has ended before, and is at work again. */
function stateOf({ ending }: ContextNode, isLive: boolean, isRunning: boolean): State {
  if (ending?.status === "completed") return "done";
  if (isRunning && (isLive || !ending)) return "running";
  return !ending || ending.status === "aborted" ? "stopped" : "failed";
}

/** A history holds a text as it is, and any other value as JSON. */
export function valueIn({ messages }: Pick<ContextNode, "messages">): unknown {
  const last = messages.at(-1);
  const text = last ? textOf(last) : "";
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Only a tool's error is stored with its text. */
function storedError({ messages, ending }: ContextNode): string {
  const last = messages.at(-1);
  return ending?.code === "tool_failed" && last
    ? textOf(last)
    : `It ended with ${ending?.code ?? ending?.status}.`;
}
