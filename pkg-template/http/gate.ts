// Lets a request in: who is asking, for what, and about which conversation.

import type { ChatProtocol } from "../chat/protocol.js";
import { identifier, malformed, object } from "../chat/shape.js";
import { AgentError } from "../errors.js";
import type { Scope } from "../types/messages.js";
import { type Body, readBody } from "./body.js";
import { refusal } from "./failures.js";

/** The sender of a request, as returned by `authorize`. */
export interface Caller<Deps = unknown> {
  /** An id for the user. Each owner can reach only their own conversations. */
  owner: string;
  /** The `deps` for this request's run. */
  deps?: Deps;
  /** Labels everything that this request's run reads and writes. */
  scope?: Scope;
}

/**
 * Decides who is calling, before the request's body is read. Return a `Caller` to let the request in,
 * `undefined` for a 401, or your own `Response`.
 */
export type Authorize<Env = unknown, Deps = unknown> = (
  request: Request,
  env: Env,
) => Verdict<Deps> | Promise<Verdict<Deps>>;

type Verdict<Deps> = Caller<Deps> | Response | undefined | null;

export interface Admitted {
  caller: Caller;
  /** The client's own id for the conversation. */
  id: string;
  /** Differs for any two pairs of owner and id. */
  key: string;
  intent: Intent;
}

export type Intent = { action: "show" } | { action: "stop" } | { action: "run"; body: Body };

/** Throws `invalid_config` at once if `authorize` is missing, so that no endpoint is open by oversight. */
export function createGate<Env>(authorize: Authorize<Env>, protocol: ChatProtocol) {
  if (typeof authorize !== "function") {
    throw new AgentError("invalid_config", "authorize must be a function that gives { owner }, or undefined");
  }
  return async (request: Request, env: Env): Promise<Admitted | Response> => {
    const caller = await authorize(request, env);
    if (!caller) return refusal(401, "auth", "the request is not authorized");
    if (isResponse(caller)) return caller;
    if (typeof caller.owner !== "string" || caller.owner === "") {
      throw new AgentError("invalid_config", "authorize must give an owner that is a string, and not empty");
    }
    const asked = await readIntent(request, protocol);
    if (isResponse(asked)) return asked;
    return { caller, id: asked.id, key: JSON.stringify([caller.owner, asked.id]), intent: asked.intent };
  };
}

async function readIntent(
  request: Request,
  { idField }: ChatProtocol,
): Promise<{ id: string; intent: Intent } | Response> {
  const { pathname, searchParams } = new URL(request.url);
  if (request.method === "GET") {
    // `useChat` asks here for a stream to rejoin. There never is one.
    if (!searchParams.has("id") && pathname.endsWith("/stream")) return new Response(null, { status: 204 });
    return { id: identifier(searchParams.get("id"), "the query's id"), intent: { action: "show" } };
  }
  if (request.method !== "POST") {
    return refusal(405, "invalid_input", "the method must be GET or POST", { allow: "GET, POST" });
  }
  // A page of another origin can send any other type, cookies included, without asking first.
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    return refusal(415, "invalid_input", "the content-type must be application/json");
  }
  const [, stoppedId] = /\/([^/]+)\/stop$/.exec(pathname) ?? [];
  if (stoppedId) return { id: decodeId(stoppedId), intent: { action: "stop" } };
  const body = await readBody(request);
  if (isResponse(body)) return body;
  return {
    id: identifier(object(body.value, "the body")[idField], idField),
    intent: { action: "run", body },
  };
}

function decodeId(segment: string): string {
  try {
    return identifier(decodeURIComponent(segment), "the path's id");
  } catch (error) {
    throw error instanceof URIError ? malformed("the path's id", "percent-encoded UTF-8") : error;
  }
}

/** Not `instanceof`: some servers put a class of their own in the place of `Response`. */
export function isResponse(value: object): value is Response {
  return typeof (value as Response).arrayBuffer === "function";
}
