// The search engine's Wasm instance, which all memories share: made on first use, and made again after a trap.

import { loadFailure, NO_EXPORTS } from "../bridge/core.js";
import { AgentError } from "../errors.js";
import { type Engine, instantiate } from "./glue.js";

export type { Engine };

let compile: () => WebAssembly.Module;
let module: WebAssembly.Module | undefined;
let current: Engine | undefined;

/** Each entry file says here how its runtime gets the module. */
export function provideEngine(source: () => WebAssembly.Module): void {
  compile = source;
}

export function engine(): Engine {
  try {
    module ??= compile();
    current ??= instantiate(module);
    return current;
  } catch (cause) {
    throw loadFailure(cause);
  }
}

export function isEngineAlive(instance: Engine): boolean {
  return instance === current;
}

/** Runs `action`, which must do nothing but call into `instance`. */
export function inEngine<Result>(action: (instance: Engine) => Result, instance = engine()): Result {
  let cause: unknown;
  if (isEngineAlive(instance)) {
    try {
      return action(instance);
    } catch (thrown) {
      // A trap stops the engine in the middle of its work, so nothing in that instance can be trusted.
      cause = thrown;
      current = undefined;
      instance.discard(NO_EXPORTS);
    }
  }
  const message = "the search engine crashed or ran out of memory; each memory loads again from its store";
  throw new AgentError("internal", message, { cause });
}
