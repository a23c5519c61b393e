// Puts a chat's state together from what is recorded and what is under way.

import { statusOf } from "../chat/transcript.js";
import type { AgentError } from "../errors.js";
import type { LiveStep } from "./live-step.js";
import { emptyReply } from "./messages.js";
import type { Recorded } from "./recorded.js";
import { reuse, reuseById, reuseByIndex } from "./reuse.js";
import type { ChatMessage, ChatState, ChatToolCall } from "./types.js";

interface StateSources {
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
  #context: Recorded["context"];
  #recorded: readonly ChatMessage[] | undefined;

  constructor(initial: ChatState) {
    this.state = initial;
  }

  /** Gives whether `state` has changed. */
  update(sources: StateSources): boolean {
    const { recorded, answered, error } = sources;
    const previous = this.state;
    const status = chatStatusOf(sources);
    // A new call is offered once its run has paused. By then it is saved, and an answer can take effect.
    const isOffered = (id: string) => status !== "running" || previous.pending.some((call) => call.id === id);
    const pending = recorded.pending.filter(({ id }) => isOffered(id) && !answered.includes(id));
    const next: ChatState = {
      messages: this.#messages(recorded.messages, tailOf(sources, { status, pending })),
      status,
      error,
      pending: reuse(previous.pending, reuseById(previous.pending, pending)),
      branches: reuse(previous.branches, recorded.branches),
      head: recorded.head,
    };
    const keys = Object.keys(next) as (keyof ChatState)[];
    // A context that was loaded again counts as a change, since `fork` gave nothing before.
    if (recorded.context !== this.#context || keys.some((key) => next[key] !== previous[key]))
      this.state = next;
    this.#context = recorded.context;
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

function chatStatusOf({ recorded, isLoading, live }: StateSources): ChatState["status"] {
  if (live) return "running";
  return isLoading ? "loading" : statusOf(recorded);
}

/** The last recorded message and those after it. A frame builds no others. */
function tailOf(sources: StateSources, shown: Pick<ChatState, "status" | "pending">): ChatMessage[] {
  const { recorded, live, outgoing } = sources;
  const last = recorded.messages.at(-1);
  const tail: ChatMessage[] = [];
  if (last) {
    const toolCalls = last.toolCalls.map((call) => currentCall(call, sources, shown));
    const cited = toolCalls.flatMap(({ id, status }) => (status === "running" && live?.citedBy(id)) || []);
    tail.push({ ...last, toolCalls, sources: [...last.sources, ...cited] });
  }
  // A run records its end, and any partial reply, some time before it emits its last event.
  if (live?.isStreaming && recorded.isUnfinished) tail.push(live.fill(emptyReply(last), recorded.messages));
  return [...tail, ...recorded.steered, ...outgoing];
}

function currentCall(
  call: ChatToolCall,
  { live, answered }: StateSources,
  { status, pending }: Pick<ChatState, "status" | "pending">,
): ChatToolCall {
  if (call.status !== "waiting") return call;
  const pendingId = call.pending?.id;
  if (pendingId !== undefined && !answered.includes(pendingId)) {
    return { ...call, pending: pending.find(({ id }) => id === pendingId) };
  }
  if (status === "running") return { ...call, status, pending: undefined, ...live?.activityOf(call.id) };
  return status === "interrupted" ? { ...call, status } : call;
}
