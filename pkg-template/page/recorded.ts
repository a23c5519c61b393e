// The part of a chat's state that its context holds.

import { headOf, readTranscript } from "../chat/transcript.js";
import type { AgentContext } from "../context.js";
import type { AgentEvent } from "../types/events.js";
import type { Pending } from "../types/pending.js";
import { type CallEnd, replyAfter, toChatMessages, withPendingCalls, withResult } from "./messages.js";
import { isEqual, reuseByIndex } from "./reuse.js";
import { readSteered } from "./steered.js";
import type { ChatBranch, ChatMessage } from "./types.js";

/** What a run adds to the messages. */
export type Addition = (Extract<AgentEvent, { type: "message" }> & { hasProviderCalls: boolean }) | CallEnd;

export interface Recorded {
  context?: AgentContext;
  head?: string;
  messages: readonly ChatMessage[];
  /** They follow `messages` at the run's next step. */
  steered: readonly ChatMessage[];
  pending: readonly Pending[];
  branches: readonly ChatBranch[];
  /** Whether the last run has neither ended nor paused. */
  isUnfinished: boolean;
  /** Whether it is also not known to be running. */
  isInterrupted: boolean;
}

export const NOTHING_RECORDED: Recorded = {
  messages: [],
  steered: [],
  pending: [],
  branches: [],
  isUnfinished: false,
  isInterrupted: false,
};

/** Takes time in proportion to the history. */
export function readRecorded(context: AgentContext, previous: Recorded): Recorded {
  const transcript = readTranscript(context);
  const { messages, pending, isUnfinished, isInterrupted } = transcript;
  const head = headOf(context);
  const tips: string[] = JSON.parse(context.$held().use((held) => held.tips()));
  return {
    context,
    head,
    messages: reuseByIndex(previous.messages, toChatMessages(messages)),
    steered: readSteered(context, transcript),
    pending,
    branches: tips.map((id) => ({ id, isCurrent: id === head })),
    isUnfinished,
    isInterrupted,
  };
}

/** Reads no earlier message. It is for a run that was live when `previous` was read, and has made `additions` since. */
export function extendRecorded(context: AgentContext, previous: Recorded, additions: Addition[]): Recorded {
  const head = headOf(context);
  if (head === previous.head && additions.length === 0) return previous;
  const { pending } = context;
  const tail = previous.messages.slice(-1);
  for (const addition of additions) {
    if (addition.type === "message") tail.push(replyAfter(tail.at(-1), addition.message));
    else tail.push(...tail.splice(-1).map((reply) => withResult(reply, addition)));
  }
  return {
    ...previous,
    head,
    messages: previous.messages
      .slice(0, -1)
      .concat(tail.map((message) => withPendingCalls(message, pending))),
    pending,
    branches: previous.branches.map((branch) => (branch.isCurrent ? { ...branch, id: head } : branch)),
  };
}

/** Whatever is added to a history moves the end of a branch. */
export function isSameHistory(first: Recorded, second: Recorded): boolean {
  return first.head === second.head && isEqual(first.branches, second.branches);
}
