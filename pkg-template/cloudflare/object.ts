// One conversation as a Durable Object.
//
// An alarm is set before a run stores anything, and set again for as long as the run lives. So an alarm that finds
// no run here finds one that has ended, or one that an eviction cut short.

import type { Agent } from "../agent.js";
import { checkAgent } from "../chat/check-agent.js";
import type { Expose } from "../chat/expose.js";
import type { ChatProtocol, Failure } from "../chat/protocol.js";
import { AgentError } from "../errors.js";
import { Conversation } from "../http/conversation.js";
import { guard, type OnError, publicFailure, report, toRemoteClient } from "../http/failures.js";
import { type ChatProtocolName, chooseProtocol, type FromEnv, fromEnv } from "../http/options.js";
import { reply } from "../http/reply.js";
import { durableObjectStore, type SqliteStorage } from "../stores/durable-object.js";
import type { IfNeeded, Needs } from "../types/deps.js";
import type { RunOptions } from "../types/options.js";
import type { Schema } from "../types/schemas.js";
import { type Envelope, unseal } from "./envelope.js";

/** The options of `conversationObject`. */
export interface ConversationObjectOptions<Env = unknown, Deps = unknown> {
  /** The agent that answers. */
  agent: FromEnv<Agent<Deps, Schema | undefined> & { readonly "~needs"?: (deps: unknown) => void }, Env>;
  /** Returns the `deps` for each run, including a run that an alarm continues without any request. */
  deps?(owner: string, env: Env): NoInfer<Deps> | Promise<NoInfer<Deps>>;
  /** The format that the client speaks. Default: the `protocol` of `routeToConversations`. */
  protocol?: ChatProtocolName;
  /**
   * How often the object sets an alarm during a run. After an eviction, this is how long the run waits before
   * it continues. Default: 10,000.
   */
  alarmMs?: number;
  /** What else the client is shown. Default: neither sub-agents nor usage. */
  expose?: Expose;
  /** Receives each error in full. The client sees only the error's code. Default: `console.error`. */
  onError?: OnError;
}

/** With an agent from `withTypes`, `deps` is required. */
type TypedObjectOptions<Env, Deps> = Omit<ConversationObjectOptions<Env, Deps>, "agent"> & {
  agent: FromEnv<Agent<Deps, Schema | undefined> & Needs<Deps>, Env>;
} & IfNeeded<Deps, { deps: object }, unknown>;

/** What is used of a `DurableObjectState`. */
interface ObjectState {
  readonly storage: SqliteStorage & {
    get<Value>(key: string): Promise<Value | undefined>;
    put(key: string, value: unknown): Promise<void>;
    setAlarm(time: number): Promise<void>;
    deleteAlarm(): Promise<void>;
  };
  waitUntil(work: Promise<unknown>): void;
}

/** The Durable Object class that `conversationObject` returns. */
export type ConversationClass<Env> = new (
  state: ObjectState,
  env: Env,
) => { fetch(request: Request): Promise<Response>; alarm(): Promise<void> };

// The object's part of the layout that docs/reference/format.md describes.
const LOG_ID = "conversation";
const OWNER_KEY = "agentfold:owner";
const ID_KEY = "agentfold:id";
/** What the last run failed with, or `null`. */
const FAILURE_KEY = "agentfold:failure";

/**
 * Returns a Durable Object class that holds one conversation. Export it from your Worker, and bind it with
 * SQLite storage. For an agent from `withTypes`, the `deps` option is required.
 */
export function conversationObject<Env = unknown, Deps = unknown>(
  options: ConversationObjectOptions<Env, Deps> | TypedObjectOptions<Env, Deps>,
): ConversationClass<Env> {
  const { agent, deps, protocol: protocolName, alarmMs = 10_000, onError } = { ...options };
  if (typeof agent !== "function") checkAgent(agent);
  const disclosure = toRemoteClient(options.expose);
  if (!(Number.isFinite(alarmMs) && alarmMs > 0)) {
    throw new AgentError("invalid_config", "alarmMs must be a number above 0");
  }

  return class {
    readonly #state: ObjectState;
    readonly #env: Env;
    readonly #conversation: Conversation;
    /** Requests and runs that may be writing to the conversation. */
    readonly #active = new Set<Promise<unknown>>();
    /** Aborts every run that has begun since the last stop. */
    #stopper = new AbortController();
    #stopping: Promise<void> | undefined;

    constructor(state: ObjectState, env: Env) {
      this.#state = state;
      this.#env = env;
      this.#conversation = new Conversation(durableObjectStore(state.storage), LOG_ID);
    }

    fetch(request: Request): Promise<Response> {
      return guard(() => this.#respond(request), onError);
    }

    /** A throw has the platform call it again, a bounded number of times. */
    async alarm(): Promise<void> {
      if (this.#active.size > 0) return this.#setAlarm();
      await this.#whileActive(this.#resumeIfCut());
    }

    async #respond(request: Request): Promise<Response> {
      const envelope = unseal(request);
      const { action, protocol: routed = "ai-sdk" } = envelope;
      if (protocolName !== undefined && protocolName !== routed) {
        throw new AgentError(
          "invalid_config",
          `routeToConversations must have the protocol "${protocolName}" too`,
        );
      }
      const protocol = chooseProtocol(routed);
      if (action === "show") {
        const failure = await this.#state.storage.get<Failure | null>(FAILURE_KEY);
        return this.#conversation.show(protocol, disclosure, failure ?? undefined);
      }
      if (action === "stop") {
        this.#stopping ??= this.#stop().finally(() => this.#endStop());
        await this.#stopping;
        return new Response(null, { status: 204 });
      }
      // A message that follows a stop closely is neither stopped with it nor refused as busy.
      await Promise.allSettled([this.#stopping]);
      return this.#whileActive(this.#answer(request, envelope, protocol));
    }

    async #answer(
      request: Request,
      { owner, id, scope }: Envelope,
      protocol: ChatProtocol,
    ): Promise<Response> {
      const asked = protocol.read(await request.json());
      const { storage } = this.#state;
      await Promise.all([storage.put(OWNER_KEY, owner), id && storage.put(ID_KEY, id), this.#setAlarm()]);
      const [chosen, settings] = await this.#prepare(owner);
      const turn = await this.#conversation.answer(chosen, asked, { ...settings, scope });
      return reply(turn, asked, { protocol, disclosure, onError, follow: (ended) => this.#follow(ended) });
    }

    /** Resolves once the run's end is stored. */
    async #stop(): Promise<void> {
      this.#stopper.abort();
      // A request's work adds that of its run.
      while (this.#active.size > 0) await Promise.allSettled(this.#active);
      // The alarm would resume a run that an eviction cut.
      await this.#state.storage.deleteAlarm();
    }

    #endStop(): void {
      this.#stopper = new AbortController();
      this.#stopping = undefined;
    }

    async #resumeIfCut(): Promise<void> {
      if (!(await this.#conversation.isInterrupted())) return;
      try {
        const owner = await this.#state.storage.get<string>(OWNER_KEY);
        const { run, claimed } = await this.#conversation.resume(...(await this.#prepare(owner as string)));
        await Promise.race([claimed, run.result]);
        await this.#setAlarm();
        const fail = (error: AgentError) => {
          report(error, onError);
          return error;
        };
        this.#follow(run.result.then(() => undefined, fail));
      } catch (error) {
        report(error, onError);
        await this.#keepFailure(error instanceof AgentError ? error : new AgentError("internal", ""));
        throw error;
      }
    }

    async #prepare(owner: string): Promise<[Agent, RunOptions]> {
      const chosen = checkAgent(await fromEnv(agent, this.#env));
      const $conversationId = (await this.#state.storage.get<string>(ID_KEY)) ?? null;
      const settings = {
        deps: await deps?.(owner, this.#env),
        signal: this.#stopper.signal,
        $conversationId,
      };
      return [chosen, settings];
    }

    /** Nobody may be listening by the time that a run fails, so its failure is kept for a GET. */
    #follow(ended: Promise<AgentError | undefined>): void {
      const keep = async () => {
        await this.#keepFailure(undefined);
        const error = await ended;
        if (error) await this.#keepFailure(error);
      };
      this.#state.waitUntil(this.#whileActive(keep()));
    }

    #keepFailure(error: AgentError | undefined): Promise<void> {
      return this.#state.storage.put(FAILURE_KEY, error ? publicFailure(error) : null);
    }

    #whileActive<Result>(work: Promise<Result>): Promise<Result> {
      const tracked = work.finally(() => this.#active.delete(tracked));
      this.#active.add(tracked);
      return tracked;
    }

    #setAlarm(): Promise<void> {
      return this.#state.storage.setAlarm(Date.now() + alarmMs);
    }
  };
}
