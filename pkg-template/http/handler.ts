import type { Agent } from "../agent.js";
import { checkAgent } from "../chat/check-agent.js";
import type { Expose } from "../chat/expose.js";
import { AgentError } from "../errors.js";
import type { IfNeeded, Needs } from "../types/deps.js";
import type { Scope } from "../types/messages.js";
import type { Schema } from "../types/schemas.js";
import type { Store } from "../types/store.js";
import { checkStore, Endpoint } from "./endpoint.js";
import { guard, type OnError, toRemoteClient } from "./failures.js";
import { type Authorize, type Caller, checkAddress, createGate } from "./gate.js";
import {
  type ChatProtocolName,
  checkTypes,
  chooseProtocol,
  type FromEnv,
  type OwnerOptions,
  type Seed,
} from "./options.js";
import { isResponse } from "./responses.js";
import { refuseStoreNeeds } from "./stateless.js";
import { type ServerInput, toQueuedTurn } from "./stored/queue.js";

/** The options of `createHandler`. */
export interface HandlerOptions<Env = unknown, Deps = unknown> {
  /** The agent that answers. */
  agent: FromEnv<Agent<Deps, Schema | undefined> & { readonly "~needs"?: (deps: unknown) => void }, Env>;
  /** Decides who is calling. It is required, so that no endpoint is left open by accident. */
  authorize: Authorize<Env, NoInfer<Deps>>;
  /**
   * Where conversations are saved. Without a store, the history that the client sends is used, and tools
   * cannot have `needsApproval` or `scope`.
   */
  store?: FromEnv<Store, Env>;
  /** Returns the settings for each of an owner's runs. */
  options?: OwnerOptions<Env, NoInfer<Deps>>;
  /** Lets each owner list, rename and delete their conversations. It needs a store. Default: `false`. */
  manage?: boolean;
  /** Lets a run continue after its client has left, until it ends or is stopped. It needs a store. Default: `false`. */
  detach?: boolean;
  /** Returns the earlier messages of a conversation that the store has never had. */
  seed?: Seed<Env>;
  /** The format that the client speaks. Default: `"ai-sdk"`. */
  protocol?: ChatProtocolName;
  /** What else the client is shown. Default: neither sub-agents nor usage. */
  expose?: Expose;
  /** Receives each error in full. The client sees only the error's code. Default: `console.error`. */
  onError?: OnError;
}

type Verdict<Deps> = (Caller<Deps> & IfNeeded<Deps, { deps: Deps }, unknown>) | Response | undefined | null;

/** With an agent from `withTypes`, `authorize` must give its `deps`. */
type TypedHandlerOptions<Env, Deps> = Omit<HandlerOptions<Env, Deps>, "agent" | "authorize"> & {
  agent: FromEnv<Agent<Deps, Schema | undefined> & Needs<Deps>, Env>;
  authorize: (request: Request, env: Env) => Verdict<NoInfer<Deps>> | Promise<Verdict<NoInfer<Deps>>>;
};

/**
 * A chat endpoint. POST starts or continues a run, and GET with `?id=` returns a conversation's history. It
 * never rejects.
 */
export type Handler<Env = unknown> = (
  request: Request,
  env?: Env,
  ctx?: { waitUntil?(work: Promise<unknown>): void },
) => Promise<Response>;

/** The options of `handler.send`. */
export interface SendOptions<Env = unknown, Deps = unknown> {
  /** Passed to `agent`, `store`, `options` and `seed`, as a request's `env` is. */
  env?: Env;
  /** The `deps` for the turn's run. */
  deps?: Deps;
  /** Labels everything that the turn reads and writes. */
  scope?: Scope;
  /** A second `send` with the same key adds nothing. */
  key?: string;
  /** On a host that ends a function with its response, an object with the `waitUntil` that keeps the turn running. */
  ctx?: { waitUntil?(work: Promise<unknown>): void };
}

/** The `Handler` that `createHandler` returns. */
export type ChatHandler<Env = unknown, Deps = unknown> = Handler<Env> & {
  /**
   * Queues a turn that the server starts, and resolves once that is stored. The model receives `input`, and the
   * user sees only the reply. The turn runs after any live run and any pending approval. It needs a store.
   */
  send(owner: string, id: string, input: ServerInput, options?: SendOptions<Env, Deps>): Promise<void>;
};

/**
 * Turns an agent into a chat endpoint for `useChat` or AG-UI. Throws `invalid_config` if it can already tell
 * that an option is wrong. For an agent from `withTypes`, `authorize` must return its `deps`.
 */
export function createHandler<Env = unknown, Deps = unknown>(
  options: HandlerOptions<Env, Deps> | TypedHandlerOptions<Env, Deps>,
): ChatHandler<Env, Deps> {
  const { agent, authorize, store, manage, detach, seed, onError } = { ...options };
  const protocol = chooseProtocol(options?.protocol);
  const format = { protocol, disclosure: toRemoteClient(options?.expose) };
  const admit = createGate({ authorize, protocol, manage, onError });
  checkTypes("function", { options: options.options, seed });
  checkTypes("boolean", { detach });
  if (typeof agent !== "function") {
    const checked = checkAgent(agent);
    if (!store) refuseStoreNeeds(checked);
  }
  if (!store) refuseWithoutStore({ manage, detach, seed });
  else if (typeof store !== "function") checkStore(store);
  const ownerOptions = options.options as OwnerOptions<Env> | undefined;
  const endpoint = new Endpoint({ agent, store, options: ownerOptions, seed, detach, format, onError });

  async function respond(request: Request, env: Env, ctx: SendOptions["ctx"]): Promise<Response> {
    const admitted = await admit(request, env);
    if (isResponse(admitted)) return admitted;
    const visit = { caller: admitted.caller, env, keepAlive: keepAliveBy(ctx) };
    return endpoint.respond(admitted.intent, visit, request.signal);
  }

  const send: ChatHandler<Env, Deps>["send"] = async (owner, id, input, sendOptions) => {
    if (!store) refuseWithoutStore({ send });
    const { env, deps, scope, key, ctx, at } = { ...sendOptions } as SendOptions<Env> & { at?: unknown };
    if (at !== undefined) {
      throw new AgentError(
        "invalid_input",
        "only a Durable Object takes at: call send from your own scheduler",
      );
    }
    checkAddress(owner, id);
    const visit = { caller: { owner, deps }, env: env as Env, keepAlive: keepAliveBy(ctx) };
    await endpoint.send(id, toQueuedTurn(input, { scope, key }), visit);
  };

  const handler: Handler<Env> = (request, env, ctx) =>
    guard(() => respond(request, env as Env, ctx), onError);
  return Object.assign(handler, { send });
}

function refuseWithoutStore(features: Record<string, unknown>): void {
  const name = Object.keys(features).find((name) => features[name]);
  if (name) throw new AgentError("invalid_config", `${name} needs a store: give createHandler one`);
}

function keepAliveBy(ctx: SendOptions["ctx"]): (work: Promise<unknown>) => void {
  return (work) => ctx?.waitUntil?.(work);
}
