// One chat of a page that has no store. The page's messages are the truth, and the context holds what they lack.

import type { Agent } from "../agent.js";
import { replyId } from "../chat/ai-sdk/history.js";
import { readRequest } from "../chat/ai-sdk/read.js";
import type { ClientRequest, Disclosure } from "../chat/protocol.js";
import { Relay } from "../chat/relay.js";
import { findStoreNeeds } from "../chat/store-needs.js";
import { readTranscript } from "../chat/transcript.js";
import { findQuestion, startTurn, type Turn } from "../chat/turn.js";
import { AgentContext } from "../context.js";
import { AgentError } from "../errors.js";
import type { Message } from "../types/messages.js";
import type { RunOptions } from "../types/options.js";
import { ChunkStream, readEvents } from "./chunk-stream.js";
import { LabelNotes, notedLabels } from "./label-notes.js";

/** What is used of a `UIMessage`. */
interface PageMessage {
  id: string;
  metadata?: unknown;
}

const LOST_APPROVAL =
  "This approval is no longer waiting, so nothing was run. Ask again. To keep approvals through a reload, give chatTransport a store.";

export class PageChat {
  readonly #agent: Agent;
  readonly #disclosure: Disclosure;
  #context = new AgentContext();
  /** Those of the page's messages that the context's branch stands for. */
  #ids: string[] = [];
  /** Of questions that were blocked in an earlier context. */
  readonly #blockedIds = new Set<string>();
  #lastReply: Promise<unknown> = Promise.resolve();

  constructor(agent: Agent, disclosure: Disclosure) {
    this.#agent = agent;
    this.#disclosure = disclosure;
  }

  /** `messages` are those that the request was read from. */
  answer(request: ClientRequest, messages: PageMessage[], options: RunOptions): ReadableStream<never> {
    const turn = this.#start(request, messages, options);
    const context = this.#context;
    const reply = new ChunkStream(() => turn.run.abort());
    const relay = new Relay(request.writer(reply.send, !turn.resumed), this.#disclosure, turn);
    const notes = new LabelNotes((messageMetadata) =>
      reply.send({ type: "message-metadata", messageMetadata }),
    );
    const relayed = readEvents(turn.run, (event) => {
      notes.take(event, context);
      relay.take(event);
    });
    this.#lastReply = reply.closeAfter(relayed);
    return reply.stream;
  }

  #start(request: ClientRequest, messages: PageMessage[], options: RunOptions): Turn {
    const ids = messages.map(({ id }) => id);
    const { id, isLatest } = request.question ?? {};
    if (id === undefined) throw new AgentError("invalid_input", "the chat has no user message");
    const earlier = ids.slice(0, ids.lastIndexOf(id));
    const isKnown = isLatest || this.#ids[earlier.length] === id;
    const turn =
      isKnown && this.#rewind(earlier, id)
        ? startTurn(this.#agent, this.#context, request, options)
        : this.#startAnew(request, messages, id, options);
    this.#ids = isLatest ? [...earlier, id, replyId(id)] : ids;
    return turn;
  }

  /** Drops the turns that the page has dropped after `earlier`. False if the context never was as they are. */
  #rewind(earlier: string[], questionId: string): boolean {
    if (earlier.some((id, index) => id !== this.#ids[index])) return false;
    const next = this.#ids[earlier.length];
    if (next === undefined) return true;
    const dropped = findQuestion(readTranscript(this.#context), next);
    // The same question again is for `startTurn` to regenerate or resume.
    if (dropped && next !== questionId) this.#context.restore(dropped.before);
    return dropped !== undefined;
  }

  /** The last question and what follows it are the run's input, so no call of theirs runs again. */
  #startAnew(request: ClientRequest, messages: PageMessage[], questionId: string, options: RunOptions): Turn {
    if (request.decisions.size > 0) throw new AgentError("invalid_input", LOST_APPROVAL);
    const history = this.#relabel(
      readRequest({
        messages: this.#withoutBlocked(messages, questionId),
      }).history(),
      messages.flatMap(({ metadata }) => notedLabels(metadata)),
    );
    const asked = history.map(({ role }) => role).lastIndexOf("user");
    this.#replaceContext(new AgentContext(history.slice(0, asked)));
    const named = { ...options, context: this.#context, $inputId: questionId };
    const run = this.#agent.run(history.slice(asked), named);
    return { run, resumed: request.question?.isLatest ? undefined : [] };
  }

  /** The old context is freed once its last run has ended, which after a stop may take a moment. */
  #replaceContext(context: AgentContext): void {
    const replaced = this.#context;
    this.#context = context;
    this.#lastReply.then(() => replaced.$held().dispose());
  }

  /** The page may have removed the answer that marks a question as blocked. The last question is checked anew. */
  #withoutBlocked(messages: PageMessage[], questionId: string): PageMessage[] {
    const shown = readTranscript(this.#context).messages;
    for (const [index, { id, role }] of shown.entries()) {
      if (role !== "user") continue;
      if (shown[index + 1]?.ending?.blocked) this.#blockedIds.add(id);
      else this.#blockedIds.delete(id);
    }
    return messages.filter(({ id }) => id === questionId || !this.#blockedIds.has(id));
  }

  /** Which reply had which label is lost, so each gets all that the context has, and those that the page `noted`. */
  #relabel(history: Message[], noted: string[]): Message[] {
    const scoped = findStoreNeeds(this.#agent).find(({ isAboutLabels }) => isAboutLabels);
    const held = this.#context.nodes().flatMap((node) => node.messages);
    const known = new Set(held.flatMap(answeredCallIds));
    if (scoped && history.flatMap(answeredCallIds).some((id) => !known.has(id))) {
      const message = `the chat cannot start from earlier results, which have lost their labels: ${scoped.reason}`;
      throw new AgentError("invalid_config", message);
    }
    const scopes = [...new Set([...noted, ...held.flatMap((message) => message.scopes ?? [])])];
    return history.map((message) => (message.role === "user" ? message : { ...message, scopes }));
  }
}

function answeredCallIds(message: Message): string[] {
  return message.role === "tool" ? [message.toolCallId] : [];
}
