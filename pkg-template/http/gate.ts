// Lets a request in: who is asking, and for what.

import type { ChatProtocol } from "../chat/protocol.js";
import { identifier, malformed } from "../chat/shape.js";
import { AgentError } from "../errors.js";
import type { Scope } from "../types/messages.js";
import type { Settings } from "../types/options.js";
import { type OnError, refusal, report } from "./failures.js";
import { type Intent, readIntent } from "./intent.js";
import { checkTypes } from "./options.js";
import { isResponse } from "./responses.js";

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

interface GateOptions<Env> {
  authorize: Authorize<Env>;
  protocol: ChatProtocol;
  manage: boolean | undefined;
  onError: OnError | undefined;
}

/** Those that one might take for a limit or a permission of the caller's. */
const SETTINGS: (keyof Settings)[] = [
  "budget",
  "maxSteps",
  "maxTokens",
  "timeouts",
  "tools",
  "hooks",
  "system",
  "model",
];

/** Throws `invalid_config` at once if `authorize` is missing, so that no endpoint is open by oversight. */
export function createGate<Env>({ authorize, protocol, manage, onError }: GateOptions<Env>) {
  if (typeof authorize !== "function") {
    throw new AgentError("invalid_config", "authorize must be a function that gives { owner }, or undefined");
  }
  checkTypes("boolean", { manage });
  const unreported = new Set(SETTINGS);

  function reportSettings(caller: Caller & Settings): void {
    const names = [...unreported].filter((name) => caller[name] !== undefined);
    if (names.length === 0) return;
    for (const name of names) unreported.delete(name);
    const problem = `authorize gave ${names.join(" and ")}, which has no effect there: give it from the options function`;
    report(new AgentError("invalid_config", problem), onError);
  }

  return async (request: Request, env: Env): Promise<{ caller: Caller; intent: Intent } | Response> => {
    const caller = await authorize(request, env);
    if (!caller) return refusal(401, "auth", "the request is not authorized");
    if (isResponse(caller)) return caller;
    if (typeof caller.owner !== "string" || caller.owner === "") {
      throw new AgentError("invalid_config", "authorize must give an owner that is a string, and not empty");
    }
    reportSettings(caller);
    const intent = await readIntent(request, protocol, manage === true);
    return isResponse(intent) ? intent : { caller, intent };
  };
}

/** For a conversation that the server's own code names. */
export function checkAddress(owner: unknown, id: unknown): void {
  if (typeof owner !== "string" || owner === "") throw malformed("owner", "a string, and not empty");
  identifier(id, "id");
}
