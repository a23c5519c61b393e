// Tells an open page when its conversation has changed, whoever changed it.

import { pause } from "../../pause.js";
import { EventStream } from "../event-stream.js";
import { type OnError, report } from "../failures.js";
import type { StoredHistory } from "./history.js";

const LOOK_MS = 1000;
/** The client then connects again, and so passes `authorize` again. */
const LIFETIME_MS = 300_000;

/** The first event comes at once, so that a client misses nothing between loading and listening. */
export async function streamChanges(history: StoredHistory, onError?: OnError): Promise<Response> {
  let length = await history.length();
  const left = new AbortController();
  const stream = new EventStream(() => left.abort());
  const tell = () => stream.send('{"type":"change"}');

  async function watch(): Promise<void> {
    const deadline = Date.now() + LIFETIME_MS;
    while (Date.now() < deadline) {
      await pause(LOOK_MS, left.signal);
      if (left.signal.aborted) return;
      const before = length;
      length = await history.refresh();
      if (length !== before) tell();
    }
  }

  tell();
  watch()
    .catch((error) => report(error, onError))
    .finally(() => stream.close());
  return stream.toResponse({});
}
