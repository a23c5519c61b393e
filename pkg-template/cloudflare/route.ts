import { AgentError } from "../errors.js";
import { guard, type OnError } from "../http/failures.js";
import { type Authorize, createGate, isResponse } from "../http/gate.js";
import type { Handler } from "../http/handler.js";
import { type ChatProtocolName, chooseProtocol, type FromEnv, fromEnv } from "../http/options.js";
import { seal } from "./envelope.js";

/** What is used of a `DurableObjectNamespace`. */
interface Namespace {
  idFromName(name: string): unknown;
  get(id: never): { fetch(request: never): Promise<unknown> };
}

/** The options of `routeToConversations`. */
export interface RouteOptions<Env = unknown> {
  /** The binding of the class that `conversationObject` returned. */
  namespace: FromEnv<Namespace, Env>;
  /**
   * Decides who is calling. Any `deps` that it returns are ignored: use the `deps` option of
   * `conversationObject`.
   */
  authorize: Authorize<Env>;
  /** The format that the client speaks. Default: `"ai-sdk"`. */
  protocol?: ChatProtocolName;
  /** Receives errors that occur in the Worker, outside the object. Default: `console.error`. */
  onError?: OnError;
}

/**
 * Returns a Worker's `fetch` handler, which passes each request to the Durable Object for its owner and
 * conversation.
 */
export function routeToConversations<Env = unknown>(options: RouteOptions<Env>): Handler<Env> {
  const { namespace, authorize, protocol, onError } = { ...options };
  const admit = createGate(authorize, chooseProtocol(protocol));

  async function route(request: Request, env: Env): Promise<Response> {
    const admitted = await admit(request, env);
    if (isResponse(admitted)) return admitted;
    const objects = await fromEnv(namespace, env);
    if (typeof objects?.idFromName !== "function") {
      throw new AgentError("invalid_config", "namespace must be a Durable Object binding: check its name");
    }
    const { caller, id, key, intent } = admitted;
    const envelope = { action: intent.action, owner: caller.owner, id, scope: caller.scope, protocol };
    const sealed = seal(envelope, intent.action === "run" ? intent.body.text : undefined);
    const response = (await objects.get(objects.idFromName(key) as never).fetch(sealed as never)) as Response;
    // A fetched response's headers are frozen, and the caller may want to add those of CORS.
    return new Response(response.body, response);
  }

  return (request, env) => guard(() => route(request, env as Env), onError);
}
