import type { Agent } from "../agent.js";
import { isStore } from "../bridge/store.js";
import { checkAgent } from "../chat/check-agent.js";
import { AgentError } from "../errors.js";
import { LocalLocks } from "../stores/local-locks.js";
import type { Schema } from "../types/schemas.js";
import type { Store } from "../types/store.js";
import { Conversation } from "./conversation.js";
import { guard, type OnError, refusal } from "./failures.js";
import { type Authorize, createGate, isResponse } from "./gate.js";
import { type ChatProtocolName, chooseProtocol, type FromEnv, fromEnv } from "./options.js";
import { reply } from "./reply.js";
import { answerStateless, refuseStoreNeeds } from "./stateless.js";

/** The options of `createHandler`. */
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
    const checked = checkAgent(agent);
    if (!store) refuseStoreNeeds(checked);
  }
  if (store && typeof store !== "function") checkStore(store);
  const locks = new LocalLocks();

  async function respond(request: Request, env: Env, ctx: Parameters<Handler>[2]): Promise<Response> {
    const admitted = await admit(request, env);
    if (isResponse(admitted)) return admitted;
    const { caller, key, intent } = admitted;
    if (intent.action === "stop") {
      return refusal(404, "invalid_input", "this endpoint stops a run when its client disconnects");
    }
    const conversation = store && new Conversation(checkStore(await fromEnv(store, env)), key, locks);
    if (intent.action === "show") {
      const problem = "this endpoint has no store, and so no history";
      return conversation?.show(protocol) ?? refusal(405, "invalid_input", problem, { allow: "POST" });
    }
    const asked = protocol.read(intent.body.value);
    const chosen = checkAgent(await fromEnv(agent, env));
    const settings = { deps: caller.deps, scope: caller.scope };
    const turn = conversation
      ? await conversation.answer(chosen, asked, settings)
      : answerStateless(chosen, asked, settings);
    const follow = (ended: Promise<unknown>) => ctx?.waitUntil?.(ended);
    return reply(turn, asked, { protocol, onError, signal: request.signal, follow });
  }

  return (request, env, ctx) => guard(() => respond(request, env as Env, ctx), onError);
}

function checkStore(store: Store | undefined): Store {
  if (isStore(store)) return store;
  throw new AgentError("invalid_config", "store must be a Store, or a function that gives one");
}
