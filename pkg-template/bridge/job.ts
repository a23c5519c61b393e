// Starts work in the core, and sees it to its one end: a run, an embedding or a warm-up.

import { AgentError } from "../errors.js";
import { type CoreEvent, readBatch } from "./batch.js";
import { type Core, type ErrorJson, toError } from "./core.js";
import { type CoreRun, Driver } from "./driver.js";
import type { CallEnvironment } from "./handler.js";

export interface Job {
  instance: Core;
  run: CoreRun;
  environment: Omit<CallEnvironment, "signal">;
  signal?: AbortSignal;
  onEvent?(event: CoreEvent): void;
  onResult(result: unknown): void;
  onError(error: AgentError): void;
}

/** The job may end before this returns. */
export function launch({ instance, run, environment, signal, onEvent, onResult, onError }: Job): Driver {
  const onAbort = () => driver.abort(signal?.reason);

  let hasEnded = false;

  function receive(batch: string): boolean {
    readBatch(batch, take);
    return hasEnded;
  }

  function take(event: CoreEvent): void {
    if (event.type === "done" || event.type === "error") end(event);
    else onEvent?.(event);
  }

  function end(event: CoreEvent): void {
    hasEnded = true;
    signal?.removeEventListener("abort", onAbort);
    if (event.type === "done") onResult(event.result);
    else onError(toError(event.error as ErrorJson, environment.table));
  }

  function fail(error: AgentError): void {
    signal?.removeEventListener("abort", onAbort);
    onError(error);
  }

  const driver = new Driver(instance, run, environment, { receive, fail });
  signal?.addEventListener("abort", onAbort);
  if (signal?.aborted) onAbort();
  driver.drive();
  return driver;
}

export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal != null && typeof signal.addEventListener !== "function") {
    throw new AgentError("invalid_config", "signal must be an AbortSignal");
  }
}
