import { checkFields, count, optional, refusingAs } from "../checks.js";
import type { Transport } from "../types/transport.js";
import { sendInBackground } from "./background/reply.js";

/** The options of `polling`. */
export interface PollingOptions {
  /**
   * How long to wait, in milliseconds, before asking again for a reply that is not streamed, or before rejoining
   * a stream that broke. Default: 2,000.
   */
  intervalMs?: number | undefined;
}

/**
 * Runs each reply in the provider's background mode, for a model with the protocol `openai-responses`. After a
 * broken connection or a crash, the same response is picked up again. An abort cancels it. The provider stores the
 * request and the reply for that purpose.
 */
export function polling(options: PollingOptions = {}): Transport {
  const { intervalMs = 2000 } = refusingAs("invalid_config", () =>
    checkFields(options, "polling: options", { intervalMs: optional(count) }),
  );
  return { canResume: true, send: (request) => sendInBackground(request, intervalMs) };
}
