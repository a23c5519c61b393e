import { encodeWithin, LARGEST_REPLY_MB } from "../../bridge/encode.js";
import type { Handler } from "../../bridge/handler.js";
import { pause } from "../../pause.js";

/** Counted, since a Worker's clock stands still while code runs. */
const CALLS_BETWEEN_BREAKS = 500;

let calls = 0;

/**
 * Lets the core call `compute`. A definition may repeat steps that never wait, and may be a stranger's, so a break now
 * and then lets an abort or a time-out through.
 */
export function computed<Input>(compute: (input: Input) => unknown): Handler<Input> {
  return async (input) => {
    if (++calls % CALLS_BETWEEN_BREAKS === 0) await pause(0);
    return encodeWithin(LARGEST_REPLY_MB, compute(input) ?? null, "invalid_output", undefined, "its output");
  };
}

/** A step that the history records, as it does a function's. */
export function computedStep(compute: (input: unknown) => unknown): object {
  return { function: computed(({ input }: { input: unknown }) => compute(input)) };
}
