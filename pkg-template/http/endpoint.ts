// What `createHandler` does with a request that was let in, and with a turn that the server sends.

import type { Agent } from "../agent.js";
import { ARE_REQUESTS_ISOLATED } from "../bridge/isolation.js";
import { isStore } from "../bridge/store.js";
import { checkAgent } from "../chat/check-agent.js";
import { AgentError } from "../errors.js";
import { conversations } from "../stores/conversations.js";
import { LocalLocks, withLocalLocks } from "../stores/local-locks.js";
import { logIdOf } from "../stores/log-ids.js";
import type { Store } from "../types/store.js";
import { type OnError, refusal, report } from "./failures.js";
import type { Caller } from "./gate.js";
import type { Intent } from "./intent.js";
import { LiveTurns, stopTurns } from "./live-turns.js";
import { type FromEnv, fromEnv, type OwnerOptions, type Seed } from "./options.js";
import { type Prepared, toRunOptions } from "./prepare.js";
import { reply } from "./reply.js";
import { noContent, renamed, uncachedJson } from "./responses.js";
import { answerStateless } from "./stateless.js";
import { streamChanges } from "./stored/changes.js";
import { Conversation } from "./stored/conversation.js";
import { StoredHistory } from "./stored/history.js";
import type { QueuedTurn } from "./stored/queue.js";
import { rejoin } from "./stored/rejoin.js";
import { seedIfNew } from "./stored/seed.js";
import { type Format, show } from "./stored/show.js";
import { stopBeforeDeleting, stopRun } from "./stored/stop.js";

/** For so many queued turns, the `deps` that they were sent with are remembered. */
const MOST_SENDERS = 1000;

interface EndpointSetup<Env> {
  agent: FromEnv<unknown, Env>;
  store: FromEnv<Store, Env> | undefined;
  options: OwnerOptions<Env> | undefined;
  seed: Seed<Env> | undefined;
  detach: boolean | undefined;
  format: Format;
  onError: OnError | undefined;
}

/** A request, or a call of `send`. */
interface Visit<Env> {
  caller: Caller;
  env: Env;
  keepAlive(work: Promise<unknown>): void;
}

export class Endpoint<Env> {
  readonly #setup: EndpointSetup<Env>;
  readonly #live = new LiveTurns(!ARE_REQUESTS_ISOLATED);
  /** With these, requests that meet in this process are told apart from a crash though the store has no lock. */
  readonly #locks = new LocalLocks();
  readonly #copies = new WeakMap<Store, Store>();
  /** By the id of the turn that each one sent. */
  readonly #senders = new Map<string, Visit<Env>>();

  constructor(setup: EndpointSetup<Env>) {
    this.#setup = setup;
  }

  /** `signal` aborts when the client has gone. */
  async respond(intent: Intent, visit: Visit<Env>, signal: AbortSignal): Promise<Response> {
    const { format, detach, onError } = this.#setup;
    if (!this.#setup.store) return this.#respondWithoutStore(intent, visit, signal);
    const store = await this.#store(visit.env);
    const owned = () => conversations(store, visit.caller.owner);
    if (intent.action === "list") return uncachedJson(await owned().list(intent));

    const { id } = intent;
    const history = new StoredHistory(store, logIdOf(visit.caller.owner, id));
    const live = () => this.#live.of(history.logId);
    switch (intent.action) {
      case "changes":
        return streamChanges(history, onError);
      case "rejoin":
        return rejoin(history, live, { ...format, conversationId: id, signal, onError });
      case "stop":
        await stopRun(history, live());
        return noContent();
      case "delete":
        await stopBeforeDeleting(history, live());
        await owned().delete(id);
        return noContent();
      case "rename":
        await this.#seed(history, id, visit);
        return renamed(await owned().rename(id, intent.title));
      case "show":
        await this.#seed(history, id, visit);
        return show(history, format, intent);
      case "run": {
        const asked = format.protocol.read(intent.body.value);
        await this.#seed(history, id, visit);
        const turn = await this.#conversation(history, id, visit).answer(history, asked);
        return reply(turn, asked, {
          ...format,
          onError,
          signal: detach ? undefined : signal,
          keepAlive: visit.keepAlive,
        });
      }
    }
  }

  /** Resolves once the turn is stored as queued. */
  async send(id: string, turn: QueuedTurn, visit: Visit<Env>): Promise<void> {
    const history = new StoredHistory(await this.#store(visit.env), logIdOf(visit.caller.owner, id));
    await this.#seed(history, id, visit);
    const conversation = this.#conversation(history, id, visit);
    this.#rememberSender(turn, visit);
    await conversation.queue.add(turn);
    visit.keepAlive(conversation.runQueued().catch((error) => report(error, this.#setup.onError)));
  }

  async #respondWithoutStore(intent: Intent, visit: Visit<Env>, signal: AbortSignal): Promise<Response> {
    const { format, onError } = this.#setup;
    if (intent.action === "rejoin") return noContent();
    if (intent.action !== "run" && intent.action !== "stop") {
      return refusal(405, "invalid_input", "this endpoint has no store, and so no history", {
        allow: "POST",
      });
    }
    const key = logIdOf(visit.caller.owner, intent.id);
    if (intent.action !== "run") return stopTurns(this.#live.of(key)).then(noContent);

    const asked = format.protocol.read(intent.body.value);
    const live = this.#live.add(key);
    try {
      const { agent, options } = await this.#prepare(intent.id, visit);
      const turn = answerStateless(agent, asked, { ...options, signal: live.stopper.signal });
      turn.run.result.then(live.end, live.end);
      return reply(turn, asked, { ...format, onError, signal, keepAlive: visit.keepAlive });
    } catch (error) {
      live.end();
      throw error;
    }
  }

  #conversation({ store, logId }: StoredHistory, id: string, visit: Visit<Env>): Conversation {
    const prepare = (queued?: QueuedTurn) => {
      if (!queued) return this.#prepare(id, visit);
      // A turn that was sent in another process, or before a restart, has the deps of whoever sets it off.
      const { caller, env } = this.#senders.get(queued.id) ?? visit;
      return this.#prepare(id, { ...visit, env, caller: { ...caller, scope: queued.scope } });
    };
    const { onError } = this.#setup;
    const onDequeued = (queued: QueuedTurn) => void this.#senders.delete(queued.id);
    const { keepAlive } = visit;
    return new Conversation({
      store,
      logId,
      live: this.#live,
      isStoreShared: true,
      onError,
      prepare,
      keepAlive,
      onDequeued,
    });
  }

  async #prepare(conversationId: string, { caller, env }: Visit<Env>): Promise<Prepared> {
    const { owner, deps, scope } = caller;
    const agent: Agent = checkAgent(await fromEnv(this.#setup.agent, env));
    const settings = await this.#setup.options?.(owner, env);
    return { agent, options: toRunOptions(settings, { deps, scope, conversationId }) };
  }

  async #seed(history: StoredHistory, id: string, { caller, env }: Visit<Env>): Promise<void> {
    const { seed } = this.#setup;
    if (seed) await seedIfNew(history, () => seed(caller.owner, id, env));
  }

  async #store(env: Env): Promise<Store> {
    const store = checkStore(await fromEnv(this.#setup.store, env));
    if (store.lock) return store;
    const copy = this.#copies.get(store) ?? withLocalLocks(store, this.#locks);
    this.#copies.set(store, copy);
    return copy;
  }

  #rememberSender(turn: QueuedTurn, visit: Visit<Env>): void {
    if (ARE_REQUESTS_ISOLATED) return;
    this.#senders.set(turn.id, visit);
    const [oldest] = this.#senders.keys();
    if (this.#senders.size > MOST_SENDERS) this.#senders.delete(oldest as string);
  }
}

export function checkStore(store: Store | undefined): Store {
  if (isStore(store)) return store;
  throw new AgentError("invalid_config", "store must be a Store, or a function that gives one");
}
