// A context's current branch as its user saw it: whole, where the model may see folds and shortened results.

import type { AgentContext } from "../context.js";
import type { Pending } from "../types/events.js";
import type { Part, ToolCall } from "../types/messages.js";
import { fromText, readArgs } from "./content.js";
import type { Decision } from "./protocol.js";

export interface ShownQuestion {
  role: "user";
  id: string;
  content: string | Part[];
  /** Where to restore to, to ask it again. */
  before: string;
}

export interface ShownStep {
  role: "assistant";
  id: string;
  text: string;
  reasoning: string;
  calls: ShownCall[];
}

export type ShownMessage = ShownQuestion | ShownStep;

export interface ShownCall extends ToolCall {
  pending?: Pending;
  decision?: Decision & { id: string };
  result?: { value: unknown; isError: boolean } | { parts: Part[]; isError: boolean };
}

export interface Transcript {
  messages: ShownMessage[];
  pending: Pending[];
  /** Whether the last run has neither ended nor paused. */
  isUnfinished: boolean;
  /** Whether it is also not known to be running. */
  isInterrupted: boolean;
}

/** What is read here of the records that docs/format.md describes. */
type StoredRecord = { id: string; parent: string; lane?: string } & (
  | { kind: "message"; message: StoredMessage }
  | { kind: "shortened"; original: StoredMessage }
  | { kind: "run_start"; inputStart: number; inputId?: string }
  | { kind: "decision"; pendingId: string; callId: string; answer: string; text?: string }
  | { kind: "run_resume" | "run_pause" | "run_end" }
);

type StoredMessage =
  | { role: "system" | "user"; content: string | Part[] }
  | { role: "assistant"; content: string; reasoning?: string; toolCalls?: (ToolCall & { args: string })[] }
  | { role: "tool"; toolCallId: string; content: string | Part[]; isError?: boolean };

export function readTranscript(context: AgentContext): Transcript {
  const { head, records } = context.toJSON() as { head: string; records: StoredRecord[] };
  const messages: ShownMessage[] = [];
  const calls = new Map<string, ShownCall>();
  let isUnfinished = false;

  function add({ id, parent }: StoredRecord, message: StoredMessage): void {
    if (message.role === "user")
      messages.push({ role: "user", id, content: message.content, before: parent });
    if (message.role === "assistant") {
      const { content: text, reasoning = "", toolCalls = [] } = message;
      const made = toolCalls.map(({ id, name, args }) => ({ id, name, args: readArgs(args) }));
      for (const call of made) calls.set(call.id, call);
      messages.push({ role: "assistant", id, text, reasoning, calls: made });
    }
    if (message.role === "tool") {
      const { toolCallId, content, isError = false } = message;
      const result = typeof content === "string" ? { value: fromText(content) } : { parts: content };
      Object.assign(calls.get(toolCallId) ?? {}, { result: { ...result, isError } });
    }
  }

  for (const record of branchOf(records, head)) {
    if (record.kind.startsWith("run_")) isUnfinished = ["run_start", "run_resume"].includes(record.kind);
    if (record.kind === "message") add(record, record.message);
    if (record.kind === "shortened") add(record, record.original);
    if (record.kind === "decision" && record.answer !== "result") {
      const decision = { id: record.pendingId, approved: record.answer === "approved", reason: record.text };
      Object.assign(calls.get(record.callId) ?? {}, { decision });
    }
    if (record.kind === "run_start" && record.inputId !== undefined) {
      nameQuestion(messages, record.inputId, records[record.inputStart]);
    }
  }
  const { pending } = context;
  const last = messages.at(-1);
  if (last?.role === "assistant") last.calls = withPending(last.calls, pending);
  return { messages, pending, isUnfinished, isInterrupted: context.interrupted };
}

/** A call that waits within a sub-agent is shown beside the step's own, as the user has to answer it. */
export function withPending(calls: ShownCall[], pending: Pending[]): ShownCall[] {
  const all = new Map(calls.map((call) => [call.id, call]));
  for (const waiting of pending) {
    const { callId: id, name, args } = waiting;
    all.set(id, { ...all.get(id), id, name, args, pending: waiting });
  }
  return [...all.values()];
}

/** The conversation's own records up to `head`, oldest first. An id starts with its record's position. */
function branchOf(records: StoredRecord[], head: string): StoredRecord[] {
  const branch: StoredRecord[] = [];
  for (let record = records[positionOf(head)]; record; record = records[positionOf(record.parent)]) {
    if (record.lane === undefined) branch.push(record);
  }
  return branch.reverse();
}

/** A hook may have made the input into several messages. The last user message among them takes the id. */
function nameQuestion(messages: ShownMessage[], id: string, inputStart: StoredRecord | undefined): void {
  for (let index = messages.length - 1; inputStart && index >= 0; index--) {
    const message = messages[index];
    if (message?.role !== "user") continue;
    const isOfInput = positionOf(message.before) >= positionOf(inputStart.id) || message.id === inputStart.id;
    if (isOfInput) Object.assign(message, { id, before: inputStart.parent });
    return;
  }
}

function positionOf(id: string): number {
  return Number.parseInt(id, 10);
}
