// One chat of a page whose history is in a store. As at an endpoint, each request opens it anew and frees it after.

import type { Agent } from "../agent.js";
import { toUiMessages } from "../chat/ai-sdk/history.js";
import { UiWriter } from "../chat/ai-sdk/write.js";
import type { ClientRequest, Disclosure } from "../chat/protocol.js";
import { Relay } from "../chat/relay.js";
import { lastEvent, StoredEvents } from "../chat/stored-events.js";
import { lastQuestionId, readTranscript, statusOf, stepsOf, turnIn } from "../chat/transcript.js";
import { startTurn } from "../chat/turn.js";
import type { AgentContext } from "../context.js";
import { SharedLog } from "../page/shared-log.js";
import type { AgentEvent, Run } from "../types/events.js";
import type { RunOptions } from "../types/options.js";
import type { Store } from "../types/store.js";
import type { ChatHistory } from "./chat-history.js";
import { ChunkStream, readEvents } from "./chunk-stream.js";

export interface StoredChatSetup {
  agent: Agent;
  store: Store;
  disclosure: Disclosure;
  /** Is asked for each run. */
  getOptions(): RunOptions;
  /** By chat id, the question whose reply `history` gave unfinished. It may end before the client asks for the rest. */
  unfinished: Map<string, string | undefined>;
}

/** To continue a run. A store that refuses every write would otherwise look like another tab for ever. */
const MAX_ATTEMPTS = 5;

/** By store and not by transport, since a component may make a new transport at each render. */
const liveRuns = new WeakMap<Store, Set<{ id: string; signal: AbortSignal; ended: Promise<unknown> }>>();

export class StoredChat {
  readonly #setup: StoredChatSetup;
  readonly #id: string;
  readonly #log: SharedLog;
  readonly #controller = new AbortController();
  #attempts = 0;

  /** It serves one request, which `signal` aborts. */
  constructor(setup: StoredChatSetup, id: string, signal?: AbortSignal) {
    this.#setup = setup;
    this.#id = id;
    this.#log = new SharedLog(setup.store, id);
    if (signal?.aborted) this.#controller.abort();
    signal?.addEventListener("abort", () => this.#controller.abort());
  }

  history(): Promise<ChatHistory<object>> {
    return this.#using(async (context) => {
      const transcript = readTranscript(context);
      if (transcript.isUnfinished) this.#setup.unfinished.set(this.#id, lastQuestionId(transcript));
      else this.#setup.unfinished.delete(this.#id);
      return {
        messages: toUiMessages(transcript.messages, this.#setup.disclosure),
        status: statusOf(transcript),
      };
    });
  }

  answer(request: ClientRequest): ReadableStream<never> {
    this.#setup.unfinished.delete(this.#id);
    const reply = this.#newStream();
    const written = this.#using((context) => {
      const turn = startTurn(this.#setup.agent, context, request, this.#options());
      const relay = new Relay(request.writer(reply.send, !turn.resumed), this.#setup.disclosure, turn);
      return this.#read(turn.run, (event) => relay.take(event));
    });
    reply.closeAfter(written);
    return reply.stream;
  }

  /** The reply that is unfinished, from its start. `null` if there is none. */
  async rejoin(): Promise<ReadableStream<never> | null> {
    const transcript = await this.#using(async (context) => readTranscript(context));
    // React's StrictMode asks twice, and has given up the first request by now.
    if (this.#controller.signal.aborted) return null;
    const { unfinished } = this.#setup;
    const questionId = unfinished.get(this.#id) ?? lastQuestionId(transcript);
    const wasUnfinished = unfinished.delete(this.#id);
    if (!transcript.isUnfinished && !wasUnfinished) return null;
    const reply = this.#newStream();
    const relay = new Relay(new UiWriter(reply.send, { questionId }), this.#setup.disclosure, {});
    reply.closeAfter(this.#follow(questionId, relay));
    return reply.stream;
  }

  /** Follows a run of another tab step by step, and continues a run that nobody has any more. */
  async #follow(questionId: string | undefined, relay: Relay): Promise<void> {
    const { signal } = this.#controller;
    const told = new StoredEvents();
    for (let isOver = false; !isOver && !signal.aborted; ) {
      isOver = await this.#using(async (context) => {
        const transcript = readTranscript(context);
        const { messages, pending, isUnfinished, isInterrupted } = transcript;
        const steps = stepsOf(turnIn(transcript, questionId));
        for (const event of told.newEvents(steps)) relay.take(event);
        // The conversation was deleted or edited, or has gone on to another question.
        if (signal.aborted || lastQuestionId(transcript) !== questionId) return true;
        if (isInterrupted) return this.#continue(context, relay);
        if (isUnfinished) await this.#log.waitForChange(context, signal);
        else relay.take(lastEvent(messages.at(-1) ?? {}, pending));
        return !isUnfinished;
      });
    }
    relay.endProviderCalls(false);
  }

  /** Gives `false` if another tab continued the run first. */
  async #continue(context: AgentContext, relay: Relay): Promise<boolean> {
    const run = this.#setup.agent.resume(context, this.#options());
    let isOurs = ++this.#attempts >= MAX_ATTEMPTS;
    await this.#read(run, (event) => {
      isOurs ||= event.type !== "error" || event.error.code !== "context_busy";
      if (isOurs) relay.take(event);
    });
    return isOurs;
  }

  async #read(run: Run, take: (event: AgentEvent) => void): Promise<void> {
    const { store } = this.#setup;
    const live = { id: this.#id, signal: this.#controller.signal, ended: run.result.catch(() => {}) };
    const all = liveRuns.get(store) ?? new Set();
    liveRuns.set(store, all.add(live));
    await readEvents(run, take).finally(() => all.delete(live));
  }

  #options(): RunOptions {
    return { ...this.#setup.getOptions(), signal: this.#controller.signal };
  }

  #newStream(): ChunkStream {
    return new ChunkStream(() => this.#controller.abort());
  }

  async #using<Result>(use: (context: AgentContext) => Promise<Result>): Promise<Result> {
    // A run that was stopped holds its conversation until its end is saved.
    for (const { id, signal, ended } of [...(liveRuns.get(this.#setup.store) ?? [])]) {
      if (id === this.#id && signal.aborted) await ended;
    }
    const context = await this.#log.open();
    try {
      return await use(context);
    } finally {
      context.$held().dispose();
    }
  }
}
