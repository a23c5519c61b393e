import type { Agent } from "../agent.js";
import { isStore } from "../bridge/store.js";
import { AgentError } from "../errors.js";
import { LocalLocks } from "../stores/local-locks.js";
import type { Schema } from "../types/schemas.js";
import type { Store } from "../types/store.js";
import { Conversation, methodsOf } from "./conversation.js";
import { guard, type OnError, refusal } from "./failures.js";
import {
  type Authorize,
  type ChatProtocolName,
  chooseProtocol,
  createGate,
  type FromEnv,
  fromEnv,
  isResponse,
} from "./gate.js";
import { reply } from "./reply.js";
import { answerStateless, refuseGuarded } from "./stateless.js";

export interface HandlerOptions<Env = unknown, Deps = unknown> {
  agent: FromEnv<Agent<Deps, Schema | undefined>, Env>;
  authorize: Authorize<Env, NoInfer<Deps>>;
  /** With it, the server's history is the truth. Without it, the client's is used. */
  store?: FromEnv<Store, Env>;
  /** Default `"ai-sdk"`. */
  protocol?: ChatProtocolName;
  /** Gets each failure whole, where the client gets only its code. Default: `console.error`. */
  onError?: OnError;
}

/** POST runs or resumes, and GET `?id=` gives the history. It never rejects. */
export type Handler<Env = unknown> = (
  request: Request,
  env?: Env,
  ctx?: { waitUntil?(work: Promise<unknown>): void },
) => Promise<Response>;

/** A chat endpoint. Throws `invalid_config` for what it can tell is wrong before any request. */
export function createHandler<Env = unknown, Deps = unknown>(
  options: HandlerOptions<Env, Deps>,
): Handler<Env> {
  const { agent, authorize, store, onError } = { ...options };
  const protocol = chooseProtocol(options?.protocol);
  const admit = createGate(authorize, protocol);
  if (typeof agent !== "function") {
    const spec = checkAgent(agent).$spec();
    if (!store) refuseGuarded(spec);
  }
  if (store && typeof store !== "function") checkStore(store);
  const locks = new LocalLocks();

  /** For a store with no lock, requests that meet in this process are still told apart from a crash. */
  async function open(source: FromEnv<Store, Env>, env: Env, key: string): Promise<Conversation> {
    const methods = methodsOf(checkStore(await fromEnv(source, env)));
    return new Conversation({ ...methods, lock: methods.lock ?? (async (id) => locks.take(id)) }, key);
  }

  async function respond(request: Request, env: Env, ctx: Parameters<Handler>[2]): Promise<Response> {
    const admitted = await admit(request, env);
    if (isResponse(admitted)) return admitted;
    const { caller, key, post } = admitted;
    const conversation = store && (await open(store, env, key));
    if (!post) {
      const problem = "this endpoint has no store, and so no history";
      return conversation?.show(protocol) ?? refusal(405, "invalid_input", problem, { allow: "POST" });
    }
    const chosen = checkAgent(await fromEnv(agent, env));
    const settings = { deps: caller.deps, scope: caller.scope };
    const turn = conversation
      ? await conversation.answer(chosen, post.request, settings)
      : answerStateless(chosen, post.request, settings);
    const follow = (ended: Promise<unknown>) => ctx?.waitUntil?.(ended);
    return reply(turn, post.request, { protocol, onError, signal: request.signal, follow });
  }

  return (request, env, ctx) => guard(() => respond(request, env as Env, ctx), onError);
}

export function checkAgent(agent: unknown): Agent {
  if (typeof (agent as Agent | undefined)?.embed === "function") return agent as Agent;
  throw new AgentError("invalid_config", "agent must be an Agent, or a function that gives one");
}

function checkStore(store: Store | undefined): Store {
  if (isStore(store)) return store;
  throw new AgentError("invalid_config", "store must be a Store, or a function that gives one");
}
