// The calls of tools that the provider runs, as a client gets them. None stays "running" once nothing runs it.

import type { ProviderCall } from "../types/messages.js";

/** As the core reports it. */
export type ReportedCall = ProviderCall & { undeclared?: true };

export interface KeptProviderCall extends Omit<ProviderCall, "status"> {
  /** A `"waiting"` call is in a paused run. An `"interrupted"` call had not ended when its run did. */
  status: ProviderCall["status"] | "waiting" | "interrupted";
}

/** A `"discarded"` call was in an attempt that failed, so no history has it. */
export type ShownProviderCall = KeptProviderCall | (Omit<ProviderCall, "status"> & { status: "discarded" });

export function updateCall(
  known: ShownProviderCall | undefined,
  { id, name, status, args = known?.args }: ReportedCall,
): KeptProviderCall {
  return args === undefined ? { id, name, status } : { id, name, status, args };
}

/** Follows the calls of one agent through one response, and tells `show` of each change. */
export class ProviderCalls {
  readonly #show: (call: ShownProviderCall) => void;
  readonly #calls = new Map<string, ShownProviderCall>();
  /** What each call that the current attempt has changed was before it. */
  readonly #beforeAttempt = new Map<string, ShownProviderCall | undefined>();

  constructor(show: (call: ShownProviderCall) => void) {
    this.#show = show;
  }

  take(report: ReportedCall): void {
    const known = this.#calls.get(report.id);
    if (!this.#beforeAttempt.has(report.id)) this.#beforeAttempt.set(report.id, known);
    this.#set(updateCall(known, report));
  }

  keepAttempt(): void {
    this.#beforeAttempt.clear();
  }

  discardAttempt(): void {
    for (const call of [...this.#calls.values()]) {
      if (!this.#beforeAttempt.has(call.id)) continue;
      const before = this.#beforeAttempt.get(call.id);
      this.#set(before ?? { ...call, status: "discarded" });
      if (!before) this.#calls.delete(call.id);
    }
    this.#beforeAttempt.clear();
  }

  /** The response ends, so no later event will reach a call that is still running. */
  end(status: "waiting" | "interrupted"): void {
    for (const call of this.#calls.values()) {
      if (call.status === "running") this.#set({ ...call, status });
    }
  }

  #set(call: ShownProviderCall): void {
    this.#calls.set(call.id, call);
    this.#show(call);
  }
}
