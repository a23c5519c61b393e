// Lets a request in: who is asking, about which conversation, and whether it is well formed.

import { agUi } from "../chat/ag-ui/index.js";
import { aiSdk } from "../chat/ai-sdk/index.js";
import type { ChatProtocol, ClientRequest } from "../chat/protocol.js";
import { identifier } from "../chat/shape.js";
import { AgentError } from "../errors.js";
import { readBody } from "./body.js";
import { refusal } from "./failures.js";

/** A function is called for each request, with what the handler got as `env`. */
export type FromEnv<Value, Env = unknown> = Value | ((env: Env) => Value | Promise<Value>);

export interface Caller<Deps = unknown> {
  /** Whose conversations these are. */
  owner: string;
  deps?: Deps;
  /** A label for all that this request's run reads and writes. */
  scope?: string;
}

/** Runs before the body is read. A `Response` is sent as it is, and `undefined` is a 401. */
export type Authorize<Env = unknown, Deps = unknown> = (
  request: Request,
  env: Env,
) => Verdict<Deps> | Promise<Verdict<Deps>>;

type Verdict<Deps> = Caller<Deps> | Response | undefined | null;

export type ChatProtocolName = "ai-sdk" | "ag-ui";

export interface Admitted {
  caller: Caller;
  /** Differs for any two pairs of owner and id. */
  key: string;
  /** Absent for a GET. */
  post?: { request: ClientRequest; text: string };
}

export function chooseProtocol(name: ChatProtocolName = "ai-sdk"): ChatProtocol {
  if (name === "ai-sdk") return aiSdk;
  if (name === "ag-ui") return agUi;
  throw new AgentError("invalid_config", 'protocol must be "ai-sdk" or "ag-ui"');
}

export async function fromEnv<Value, Env>(source: FromEnv<Value, Env>, env: Env): Promise<Value> {
  return typeof source === "function" ? (source as (env: Env) => Value)(env) : source;
}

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
    const keyOf = (id: string) => JSON.stringify([caller.owner, id]);
    if (request.method === "GET") {
      const { pathname, searchParams } = new URL(request.url);
      // `useChat` asks here for a stream to rejoin. There never is one.
      if (!searchParams.has("id") && pathname.endsWith("/stream")) return new Response(null, { status: 204 });
      return { caller, key: keyOf(identifier(searchParams.get("id"), "the query's id")) };
    }
    if (request.method !== "POST") {
      return refusal(405, "invalid_input", "the method must be GET or POST", { allow: "GET, POST" });
    }
    const body = await readBody(request);
    if (isResponse(body)) return body;
    const read = protocol.read(body.value);
    return { caller, key: keyOf(read.conversationId), post: { request: read, text: body.text } };
  };
}

/** Not `instanceof`: some servers put a class of their own in the place of `Response`. */
export function isResponse(value: object): value is Response {
  return typeof (value as Response).arrayBuffer === "function";
}
