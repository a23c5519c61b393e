import { guard, type OnError } from "../http/failures.js";
import { type Authorize, createGate } from "../http/gate.js";
import type { Handler } from "../http/handler.js";
import { type ChatProtocolName, chooseProtocol, type FromEnv, fromEnv } from "../http/options.js";
import { isResponse } from "../http/responses.js";
import { deliver, type Namespace } from "./envelope.js";

/** The options of `routeToConversations`. */
export interface RouteOptions<Env = unknown> {
  /** The binding of the class that `conversationObject` returned. */
  namespace: FromEnv<Namespace, Env>;
  /**
   * Decides who is calling. Any `deps` that it returns are ignored: use the `deps` option of
   * `conversationObject`.
   */
  authorize: Authorize<Env>;
  /** Lets each owner list, rename and delete their conversations. Default: `false`. */
  manage?: boolean;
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
  const { namespace, authorize, manage, protocol, onError } = { ...options };
  const admit = createGate({ authorize, protocol: chooseProtocol(protocol), manage, onError });

  async function route(request: Request, env: Env): Promise<Response> {
    const admitted = await admit(request, env);
    if (isResponse(admitted)) return admitted;
    const { caller, intent } = admitted;
    const sender = { owner: caller.owner, scope: caller.scope, protocol, isManaged: manage };
    const objects = await fromEnv(namespace, env);
    const response = await (intent.action === "run"
      ? deliver(objects, { ...sender, action: "run", id: intent.id }, intent.body.text)
      : deliver(objects, { ...sender, ...intent }));
    // A fetched response's headers are frozen, and the caller may want to add those of CORS.
    return new Response(response.body, response);
  }

  return (request, env) => guard(() => route(request, env as Env), onError);
}
