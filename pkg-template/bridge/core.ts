// The Wasm instance: made on first use, and made again after a trap.

import { AgentError, type AgentErrorDetails, type ErrorCode } from "../errors.js";
import { type Core, instantiate } from "../glue.js";
import type { Table } from "./table.js";

export type { Core };

/** An error as the core writes it. `cause` is an index into the run's table. */
export interface ErrorJson extends AgentErrorDetails {
  code: ErrorCode;
  message: string;
  cause?: number;
}

/** What the glue calls after a trap. A finalizer that met the real instance could throw where nobody can catch it. */
export const NO_EXPORTS = new Proxy({}, { get: () => () => [] });

let compile: (() => WebAssembly.Module) | undefined;
let module: WebAssembly.Module | undefined;
let current: Core | undefined;

/** Each entry file says here how its runtime gets the module. */
export function provideModule(source: (() => WebAssembly.Module) | undefined): void {
  compile = source;
  module = undefined;
}

export function canLoad(): boolean {
  return compile !== undefined;
}

export function core(): Core {
  if (current) return current;
  if (!compile) {
    throw new AgentError(
      "invalid_config",
      'the core is not loaded yet: import "agentfold" first, or with "agentfold/slim", await init(source)',
    );
  }
  try {
    module ??= compile();
    current = instantiate(module);
    return current;
  } catch (cause) {
    throw loadFailure(cause);
  }
}

export function loadFailure(cause: unknown): AgentError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  const isPolicy = /content security policy|\bCSP\b|unsafe-eval/i.test(reason);
  const message = isPolicy
    ? "this page's Content Security Policy forbids WebAssembly: add 'wasm-unsafe-eval' to its script-src"
    : `the Wasm core could not be loaded: ${reason}`;
  return new AgentError("invalid_config", message, { cause });
}

/** Runs `action`, which must do nothing but call into `instance`, and throws only `AgentError`s. */
export function enter<T>(instance: Core, action: (instance: Core) => T): T {
  if (instance !== current) throw lostInstance();
  try {
    return action(instance);
  } catch (thrown) {
    if (typeof thrown === "string") throw toError(JSON.parse(thrown));
    // A trap stops the core in the middle of its work, so nothing in that instance can be trusted.
    current = undefined;
    instance.discard(NO_EXPORTS);
    throw lostInstance(thrown);
  }
}

export function isAlive(instance: Core): boolean {
  return instance === current;
}

export function toError({ code, message, cause, ...details }: ErrorJson, table?: Table): AgentError {
  return new AgentError(code, message, {
    ...details,
    cause: cause === undefined ? cause : table?.get(cause),
  });
}

function lostInstance(cause?: unknown): AgentError {
  const message =
    "the Wasm core crashed or ran out of memory, and its runs and unstored contexts are lost; new ones will work";
  return new AgentError("internal", message, { cause });
}
