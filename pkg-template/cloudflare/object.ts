import type { Agent } from "../agent.js";
import { checkAgent } from "../chat/check-agent.js";
import type { Expose } from "../chat/expose.js";
import { AgentError } from "../errors.js";
import { guard, type OnError, toRemoteClient } from "../http/failures.js";
import {
  type ChatProtocolName,
  checkTypes,
  type FromEnv,
  type OwnerOptions,
  type Seed,
} from "../http/options.js";
import type { IfNeeded, Needs } from "../types/deps.js";
import type { Schema } from "../types/schemas.js";
import { isForList, readEnvelope } from "./envelope.js";
import { ConversationInstance } from "./instance.js";
import { respondAsList } from "./list.js";
import type { ObjectState } from "./state.js";

/** The options of `conversationObject`. */
export interface ConversationObjectOptions<Env = unknown, Deps = unknown> {
  /** The agent that answers. */
  agent: FromEnv<Agent<Deps, Schema | undefined> & { readonly "~needs"?: (deps: unknown) => void }, Env>;
  /** Returns the `deps` for each run, including a run that an alarm continues without any request. */
  deps?(owner: string, env: Env): NoInfer<Deps> | Promise<NoInfer<Deps>>;
  /** Returns the settings for each of an owner's runs, including a run that an alarm starts or continues. */
  options?: OwnerOptions<Env, NoInfer<Deps>>;
  /** Returns the earlier messages of a conversation that has never been stored. */
  seed?: Seed<Env>;
  /**
   * Keeps the conversation in its owner's list, even if only your server has written to it. Set it together with
   * the `manage` of `routeToConversations`. Default: `false`.
   */
  manage?: boolean;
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

/** The Durable Object class that `conversationObject` returns. */
export type ConversationClass<Env> = new (
  state: ObjectState,
  env: Env,
) => { fetch(request: Request): Promise<Response>; alarm(): Promise<void> };

/**
 * Returns a Durable Object class that holds one conversation. Export it from your Worker, and bind it with
 * SQLite storage. For an agent from `withTypes`, the `deps` option is required.
 */
export function conversationObject<Env = unknown, Deps = unknown>(
  options: ConversationObjectOptions<Env, Deps> | TypedObjectOptions<Env, Deps>,
): ConversationClass<Env> {
  const { agent, deps, seed, manage = false, protocol, alarmMs = 10_000, onError } = { ...options };
  if (typeof agent !== "function") checkAgent(agent);
  const disclosure = toRemoteClient(options.expose);
  checkTypes("function", { options: options.options, seed });
  checkTypes("boolean", { manage });
  if (!(Number.isFinite(alarmMs) && alarmMs > 0)) {
    throw new AgentError("invalid_config", "alarmMs must be a number above 0");
  }
  const ownerOptions = options.options as OwnerOptions<Env> | undefined;
  const setup = { agent, deps, options: ownerOptions, seed, manage, alarmMs, disclosure, onError };

  return class {
    readonly #state: ObjectState;
    readonly #instance: ConversationInstance<Env>;

    constructor(state: ObjectState, env: Env) {
      this.#state = state;
      this.#instance = new ConversationInstance(setup, state, env);
    }

    fetch(request: Request): Promise<Response> {
      return guard(() => this.#respond(request), onError);
    }

    alarm(): Promise<void> {
      return this.#instance.alarm();
    }

    async #respond(request: Request): Promise<Response> {
      const envelope = readEnvelope(request);
      if (isForList(envelope)) return respondAsList(this.#state, envelope);
      const isFromClient = envelope.action !== "send" && envelope.action !== "cancel";
      if (isFromClient && protocol !== undefined && protocol !== (envelope.protocol ?? "ai-sdk")) {
        throw new AgentError(
          "invalid_config",
          `routeToConversations must have the protocol "${protocol}" too`,
        );
      }
      return this.#instance.respond(request, envelope);
    }
  };
}
