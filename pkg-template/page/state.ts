// Puts a chat's state together from what is recorded and what is under way.

import type { AgentError } from "../errors.js";
import type { LiveStep } from "./live-step.js";
import { emptyReply } from "./messages.js";
import type { Recorded } from "./recorded.js";
import { reuse, reuseById, reuseByIndex } from "./reuse.js";
import type { ChatMessage, ChatState, ChatToolCall } from "./types.js";

export interface StateSources {
  recorded: Recorded;
  isLoading: boolean;
  /** Set while this page has a run on the conversation. */
  live: LiveStep | undefined;
  /** The user's messages that are not recorded. */
  outgoing: ChatMessage[];
  /** The pending ids whose answers are on their way. */
  answered: (string | undefined)[];
  error: AgentError | undefined;
}

export class StateBuilder {
  state: ChatState;
  #recorded: readonly ChatMessage[] | undefined;

  constructor(initial: ChatState) {
    this.state = initial;
  }

  /** Gives whether `state` has changed. */
  update(sources: StateSources): boolean {
    const { recorded, answered, error } = sources;
    const previous = this.state;
    const status = statusOf(sources);
    const pending = recorded.pending.filter(({ id }) => !answered.includes(id));
    const next: ChatState = {
      messages: this.#messages(recorded.messages, tailOf(sources, status)),
      status,
      error,
      pending: reuse(previous.pending, reuseById(previous.pending, pending)),
      branches: reuse(previous.branches, recorded.branches),
      head: recorded.head,
    };
    const keys = Object.keys(next) as (keyof ChatState)[];
    if (keys.some((key) => next[key] !== previous[key])) this.state = next;
    return this.state !== previous;
  }

  #messages(recorded: readonly ChatMessage[], tail: ChatMessage[]): readonly ChatMessage[] {
    const previous = this.state.messages;
    const start = Math.max(0, recorded.length - 1);
    const earlierTail = previous.slice(start);
    const nextTail = reuse(earlierTail, reuseById(earlierTail, tail));
    if (recorded === this.#recorded) {
      return nextTail === earlierTail ? previous : previous.slice(0, start).concat(nextTail);
    }
    this.#recorded = recorded;
    const messages = reuseByIndex(previous, recorded.slice(0, start)).concat(nextTail);
    const isSame =
      messages.length === previous.length && messages.every((it, index) => it === previous[index]);
    return isSame ? previous : messages;
  }
}

export function emptyState(status: ChatState["status"]): ChatState {
  return { messages: [], status, error: undefined, pending: [], branches: [], head: undefined };
}

function statusOf({ recorded, isLoading, live }: StateSources): ChatState["status"] {
  if (live) return "running";
  if (isLoading) return "loading";
  if (recorded.isUnfinished) return recorded.isInterrupted ? "interrupted" : "running";
  return recorded.pending.length > 0 ? "paused" : "idle";
}

/** The last recorded message and those after it. A frame builds no others. */
function tailOf(sources: StateSources, status: ChatState["status"]): ChatMessage[] {
  const { recorded, live, outgoing } = sources;
  const last = recorded.messages.at(-1);
  const tail = last ? [withOpenCalls(last, sources, status)] : [];
  // A run records its end, and any partial reply, some time before it emits its last event.
  if (live?.isStreaming && recorded.isUnfinished) tail.push(live.fill(emptyReply(last)));
  return [...tail, ...outgoing];
}

function withOpenCalls(
  message: ChatMessage,
  { live, answered }: StateSources,
  status: ChatState["status"],
): ChatMessage {
  function update(call: ChatToolCall): ChatToolCall {
    const isAsking = call.pending && !answered.includes(call.pending.id);
    if (call.status !== "waiting" || isAsking) return call;
    if (status === "interrupted") return { ...call, status };
    return status === "running"
      ? { ...call, status, pending: undefined, ...live?.activityOf(call.id) }
      : call;
  }
  const toolCalls = message.toolCalls.map(update);
  const cited = toolCalls.flatMap(({ id, status }) => (status === "running" && live?.citedBy(id)) || []);
  return { ...message, toolCalls, sources: [...message.sources, ...cited] };
}
