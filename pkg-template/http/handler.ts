import type { Agent } from "../agent.js";
import { isStore } from "../bridge/store.js";
import { checkAgent } from "../chat/check-agent.js";
import type { Expose } from "../chat/expose.js";
import { AgentError } from "../errors.js";
import { LocalLocks } from "../stores/local-locks.js";
import type { IfNeeded, Needs } from "../types/deps.js";
import type { Schema } from "../types/schemas.js";
import type { Store } from "../types/store.js";
import { Conversation } from "./conversation.js";
import { guard, type OnError, refusal, toRemoteClient } from "./failures.js";
import { type Authorize, type Caller, createGate, isResponse } from "./gate.js";
import { type ChatProtocolName, chooseProtocol, type FromEnv, fromEnv } from "./options.js";
import { reply } from "./reply.js";
import { answerStateless, refuseStoreNeeds } from "./stateless.js";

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

/**
 * Turns an agent into a chat endpoint for `useChat` or AG-UI. Throws `invalid_config` if it can already tell
 * that an option is wrong. For an agent from `withTypes`, `authorize` must return its `deps`.
 */
export function createHandler<Env = unknown, Deps = unknown>(
  options: HandlerOptions<Env, Deps> | TypedHandlerOptions<Env, Deps>,
): Handler<Env> {
  const { agent, authorize, store, onError } = { ...options };
  const protocol = chooseProtocol(options?.protocol);
  const disclosure = toRemoteClient(options?.expose);
  const admit = createGate(authorize, protocol);
  if (typeof agent !== "function") {
    const checked = checkAgent(agent);
    if (!store) refuseStoreNeeds(checked);
  }
  if (store && typeof store !== "function") checkStore(store);
  const locks = new LocalLocks();

  async function respond(request: Request, env: Env, ctx: Parameters<Handler>[2]): Promise<Response> {
    const admitted = await admit(request, env);
    if (isResponse(admitted)) return admitted;
    const { caller, id, key, intent } = admitted;
    if (intent.action === "stop") {
      return refusal(404, "invalid_input", "this endpoint stops a run when its client disconnects");
    }
    const conversation = store && new Conversation(checkStore(await fromEnv(store, env)), key, locks);
    if (intent.action === "show") {
      const problem = "this endpoint has no store, and so no history";
      return (
        conversation?.show(protocol, disclosure) ?? refusal(405, "invalid_input", problem, { allow: "POST" })
      );
    }
    const asked = protocol.read(intent.body.value);
    const chosen = checkAgent(await fromEnv(agent, env));
    const settings = { deps: caller.deps, scope: caller.scope, $conversationId: id };
    const turn = conversation
      ? await conversation.answer(chosen, asked, settings)
      : answerStateless(chosen, asked, settings);
    const follow = (ended: Promise<unknown>) => ctx?.waitUntil?.(ended);
    return reply(turn, asked, { protocol, disclosure, onError, signal: request.signal, follow });
  }

  return (request, env, ctx) => guard(() => respond(request, env as Env, ctx), onError);
}

function checkStore(store: Store | undefined): Store {
  if (isStore(store)) return store;
  throw new AgentError("invalid_config", "store must be a Store, or a function that gives one");
}
