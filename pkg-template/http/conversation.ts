// A conversation whose history the server keeps.

import type { Agent } from "../agent.js";
import { StoreLink } from "../bridge/store.js";
import type { ChatProtocol, ClientRequest, Disclosure, Failure } from "../chat/protocol.js";
import { screenCall } from "../chat/relay.js";
import { readTranscript } from "../chat/transcript.js";
import { startTurn, type Turn } from "../chat/turn.js";
import { AgentContext } from "../context.js";
import type { LocalLocks } from "../stores/local-locks.js";
import type { RunOptions } from "../types/options.js";
import type { Store } from "../types/store.js";
import type { ServedTurn } from "./reply.js";

/** Each method loads the history anew, and frees it when done: a busy server cannot wait for a finalizer. */
export class Conversation {
  readonly #store: Store;
  readonly #key: string;
  readonly #localLock: Store["lock"];

  /** With `locks`, requests that meet in this process are told apart from a crash though the store has no lock. */
  constructor(store: Store, key: string, locks?: LocalLocks) {
    this.#store = store;
    this.#key = key;
    this.#localLock = locks && (async (id) => locks.take(id));
  }

  /** The response to a GET. `error` is what the last run failed with, where that is kept. */
  async show(protocol: ChatProtocol, disclosure: Disclosure, error?: Failure): Promise<Response> {
    const { messages, pending, isUnfinished, isInterrupted } = await this.#read(readTranscript);
    for (const message of messages) {
      if (message.role !== "assistant") continue;
      for (const call of message.calls) screenCall(call, disclosure);
    }
    const atWork = isInterrupted ? "interrupted" : "running";
    const atRest = pending.length > 0 ? "paused" : "idle";

    const body = {
      ...protocol.show(messages, pending, disclosure),
      status: isUnfinished ? atWork : atRest,
      error,
    };
    return Response.json(body, { headers: { "cache-control": "no-store" } });
  }

  answer(agent: Agent, request: ClientRequest, options: RunOptions): Promise<ServedTurn> {
    return this.#start((context) => startTurn(agent, context, request, options));
  }

  isInterrupted(): Promise<boolean> {
    return this.#read((context) => context.interrupted);
  }

  resume(agent: Agent, options: RunOptions): Promise<ServedTurn> {
    return this.#start((context) => ({ run: agent.resume(context, options) }));
  }

  async #read<Facts>(read: (context: AgentContext) => Facts): Promise<Facts> {
    const context = await this.#open();
    try {
      return read(context);
    } finally {
      context.$held().dispose();
    }
  }

  async #start(begin: (context: AgentContext) => Turn): Promise<ServedTurn> {
    let onClaimed = () => {};
    const claimed = new Promise<void>((resolve) => {
      onClaimed = resolve;
    });
    const context = await this.#open(onClaimed);
    const dispose = () => context.$held().dispose();
    try {
      const turn = begin(context);
      turn.run.result.then(dispose, dispose);
      return { ...turn, claimed };
    } catch (error) {
      dispose();
      throw error;
    }
  }

  #open(onStored?: () => void): Promise<AgentContext> {
    return AgentContext.$open(
      new StoreLink(this.#store, this.#key, { localLock: this.#localLock, onStored }),
    );
  }
}
