// A context's current branch as its user saw it: whole, where the model may see folds and shortened results.

import type { AgentContext } from "../context.js";
import type { Part, Source, ToolCall, Usage } from "../types/messages.js";
import type { Pending } from "../types/pending.js";
import { addBegunCalls } from "./begun-calls.js";
import { fromText, readArgs } from "./content.js";
import type { RunMetadata } from "./metadata.js";
import type { KeptProviderCall, ReportedCall } from "./provider-calls.js";

/** A message has the ending and the usage of the run that stopped after it. */
export interface ShownQuestion extends RunMetadata {
  role: "user";
  id: string;
  content: string | Part[];
  /** A message that takes its place needs these too, or it would reach models that are not cleared for them. */
  scopes?: string[];
  /** Where to restore to, to ask it again. */
  before: string;
  /** The id of the entry just before it, which may be of the same input. */
  parent: string;
  /** The server sent it, so it is not shown. */
  isFromServer?: boolean;
}

export interface ShownStep extends RunMetadata {
  role: "assistant";
  id: string;
  text: string;
  reasoning: string;
  sources?: Source[];
  /** How many of `sources`, counted from the end, are the provider's. */
  providerSourceCount?: number;
  files?: Part[];
  /** Each as it stood at the end of this step. */
  providerCalls?: ReportedCall[];
  /** Those of them that began in this step, as they stand now. */
  begunCalls?: KeptProviderCall[];
  calls: ShownCall[];
}

export type ShownMessage = ShownQuestion | ShownStep;

export interface Decision {
  approved: boolean;
  reason?: string;
}

export interface ShownCall extends ToolCall {
  pending?: Pending;
  sources?: Source[];
  decision?: Decision & { id: string };
  result?: { value: unknown; isError: boolean } | { parts: Part[]; isError: boolean };
}

export interface Transcript extends ExcerptFacts {
  messages: ShownMessage[];
  pending: Pending[];
  /** Whether the last run has neither ended nor paused. */
  isUnfinished: boolean;
  /** Whether it is also not known to be running. */
  isInterrupted: boolean;
  /** What the last run has used so far, unless it has ended. */
  used?: Usage;
}

/** Of its steps it has only one that is the last message. A question has its content only while it is being answered. */
export interface Outline extends Omit<Transcript, "messages"> {
  messages: ((Omit<ShownQuestion, "content"> & Partial<Pick<ShownQuestion, "content">>) | ShownStep)[];
}

interface ExcerptFacts {
  /** Set if the context begins at a run's view, and so lacks earlier questions. */
  viewName?: string;
  /** Whether the next run's start will have a view. */
  needsView: boolean;
  /** For a page, the head of the page above it. */
  above?: string;
}

/** As the core gives it, with arguments and results still as text. */
interface CoreTranscript extends ExcerptFacts {
  messages: (ShownQuestion | (Omit<ShownStep, "calls"> & { calls: CoreCall[] }))[];
  isUnfinished: boolean;
  used?: Usage;
}

interface CoreCall extends Pick<ShownCall, "id" | "name" | "decision" | "sources"> {
  args: string;
  result?: { content: string | Part[]; isError: boolean };
}

const OPEN_CALL_STATUSES = {
  running: "running",
  paused: "waiting",
  interrupted: "interrupted",
  idle: "interrupted",
} as const;

export function readTranscript(context: AgentContext): Transcript {
  return read(context, false);
}

export function readOutline(context: AgentContext): Outline {
  return read(context, true);
}

function read(context: AgentContext, isOutline: boolean): Transcript {
  const transcript: CoreTranscript = JSON.parse(context.$held().use((held) => held.transcript(isOutline)));
  const messages = transcript.messages.map((message) =>
    message.role === "user" ? message : { ...message, calls: message.calls.map(readCall) },
  );
  const { pending } = context;
  const last = messages.at(-1);
  if (last?.role === "assistant") last.calls = withPending(last.calls, pending);
  const whole = { ...transcript, messages, pending, isInterrupted: context.interrupted };
  addBegunCalls(messages, OPEN_CALL_STATUSES[statusOf(whole)]);
  return whole;
}

export function headOf(context: AgentContext): string {
  return context.$held().use((held) => held.head());
}

type ConversationStatus = "idle" | "running" | "paused" | "interrupted";

type LastRun = Pick<Transcript, "isUnfinished" | "isInterrupted"> & { pending: readonly Pending[] };

export function statusOf({ pending, isUnfinished, isInterrupted }: LastRun): ConversationStatus {
  if (isUnfinished) return isInterrupted ? "interrupted" : "running";
  return pending.length > 0 ? "paused" : "idle";
}

export function lastQuestionId({ messages }: Transcript): string | undefined {
  return messages.filter(({ role }) => role === "user").at(-1)?.id;
}

/** A question, and the steps that answer it. Gives `undefined` if the transcript lacks that question. */
export function turnIn({ messages }: Transcript, questionId: string | undefined): ShownMessage[] | undefined {
  const asked = messages.map(({ role, id }) => role === "user" && id === questionId).lastIndexOf(true);
  if (asked < 0) return questionId === undefined ? messages : undefined;
  const next = messages.findIndex(({ role }, index) => role === "user" && index > asked);
  return messages.slice(asked, next < 0 ? undefined : next);
}

export function stepsOf(turn: ShownMessage[] = []): ShownStep[] {
  return turn.filter((message) => message.role === "assistant");
}

export function splitSources({ sources = [], providerSourceCount = 0 }: ShownStep) {
  const hookCount = sources.length - providerSourceCount;
  return { ofHooks: sources.slice(0, hookCount), ofProvider: sources.slice(hookCount) };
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

function readCall({ args, result, ...call }: CoreCall): ShownCall {
  const shown: ShownCall = { ...call, args: readArgs(args) };
  if (result) {
    const { content, isError } = result;
    shown.result =
      typeof content === "string" ? { value: fromText(content), isError } : { parts: content, isError };
  }
  return shown;
}
