import { mask, type RequestFacts } from "../bridge/mask.js";
import { REQUEST_ID_HEADERS } from "../request-id.js";
import { type Exchange, type Recording, readRequest } from "./recording.js";

/** The `fetch` that `recordFetch` returns. */
export type RecordingFetch = typeof fetch & {
  /** Every request and response so far. Save it as JSON. */
  readonly recording: Recording;
};

/** The headers that a reply is read by. Others may name the account. */
const KEPT_HEADERS = [
  "content-type",
  "retry-after",
  "retry-after-ms",
  "x-should-retry",
  ...REQUEST_ID_HEADERS,
];

/**
 * Returns a `fetch` that records each request and response. Requests go to `send`, or else to the global
 * `fetch`, and replies still stream.
 */
export function recordFetch(send?: typeof fetch): RecordingFetch {
  const exchanges: (() => Exchange)[] = [];

  async function record(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
    const { request, facts } = await readRequest(input, init);
    const kept: Exchange["response"] = { status: 0, headers: {}, body: "", failed: true };
    // Redacted when read, because a key can lie across two chunks.
    exchanges.push(() => ({ request, response: withoutSecrets(kept, facts) }));

    const response = await (send ?? fetch)(input, init);
    kept.status = response.status;
    kept.headers = Object.fromEntries([...response.headers].filter(([name]) => KEPT_HEADERS.includes(name)));
    if (response.body) return new Response(response.body.pipeThrough(copyInto(kept)), response);
    delete kept.failed;
    return response;
  }

  const get = (): Recording => ({ version: 1, exchanges: exchanges.map((read) => read()) });
  return Object.defineProperty(record, "recording", { get }) as RecordingFetch;
}

function withoutSecrets(response: Exchange["response"], facts: RequestFacts): Exchange["response"] {
  const { status, failed: isCut } = response;
  const headers = Object.entries(response.headers).map(([name, value]) => [name, mask(value, facts)]);
  const body = mask(response.body, { ...facts, status, isCut });
  return { ...response, headers: Object.fromEntries(headers), body };
}

function copyInto(kept: Exchange["response"]): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  return new TransformStream({
    transform(chunk, controller) {
      kept.body += decoder.decode(chunk, { stream: true });
      controller.enqueue(chunk);
    },
    flush() {
      delete kept.failed;
    },
  });
}
