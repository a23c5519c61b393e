// Takes a provider's body apart into payloads, and puts payloads together as the events that the core reads.

import { AgentError } from "../errors.js";

/** The core's limit for one event, which cannot apply to what is still held here. */
const LARGEST_PAYLOAD_MB = 16;

/** Stands for a payload that has nothing to say. It only keeps `idleMs` from passing. */
export const SIGN_OF_LIFE = "";

/** A response that streams `payloads`. They are asked for only as the core reads. */
export function eventResponse(payloads: AsyncIterator<string>, requestId?: string | null): Response {
  const encoder = new TextEncoder();
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const { done, value } = await payloads.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(toEvent(value)));
    },
    async cancel() {
      await payloads.return?.();
    },
  };
  const headers = requestId ? { "x-request-id": requestId } : undefined;
  return new Response(new ReadableStream(source, { highWaterMark: 0 }), { headers });
}

function toEvent(payload: string): string {
  // In JSON, a line can break only between values.
  return payload === SIGN_OF_LIFE ? ":\n\n" : `data: ${payload.replace(/[\r\n]/g, " ")}\n\n`;
}

/**
 * The data of each event, with a sign of life for each comment. A body that is no stream of events is one payload.
 * As in the core, the content type is not trusted. An abort ends the body, even if its source takes no notice.
 */
export async function* readPayloads(body: ReadableStream<Uint8Array> | null, signal: AbortSignal) {
  const parser = new PayloadParser();
  const decoder = new TextDecoder();
  const reader = body?.getReader();
  const cancel = () => void reader?.cancel().catch(() => {});
  signal.addEventListener("abort", cancel);
  try {
    while (reader && !signal.aborted) {
      const { done, value } = await reader.read();
      if (done) break;
      yield* parser.push(decoder.decode(value, { stream: true }));
    }
    signal.throwIfAborted();
    yield* parser.finish();
  } finally {
    signal.removeEventListener("abort", cancel);
    cancel();
  }
}

class PayloadParser {
  #line = "";
  #data = "";
  /** The lines that are no part of an event. */
  #other = "";
  #isAfterCarriageReturn = false;

  *push(text: string): Generator<string> {
    const rest = this.#isAfterCarriageReturn ? text.replace(/^\n/, "") : text;
    if (text) this.#isAfterCarriageReturn = text.endsWith("\r");
    const [first = "", ...others] = rest.split(/\r\n|\r|\n/);
    this.#line += first;
    for (const next of others) {
      yield* this.#read(this.#line);
      this.#line = next;
    }
    if (this.#line.length + this.#data.length + this.#other.length > LARGEST_PAYLOAD_MB << 20) {
      throw new AgentError("limit_exceeded", `the reply is over ${LARGEST_PAYLOAD_MB} MB`);
    }
  }

  /** The last event may lack its blank line. If it lacks more, the stream was cut, and the event is left out. */
  *finish(): Generator<string> {
    yield* this.#read(this.#line);
    if (isComplete(this.#data)) yield* this.#read("");
    // A stream that was cut within a field's name leaves a few characters.
    if (this.#other.trim().length > "retry:".length) yield this.#other.trim();
  }

  *#read(line: string): Generator<string> {
    if (line.startsWith("data:")) {
      this.#data += `${line.slice("data:".length)}\n`;
    } else if (line === "") {
      const data = this.#data.trim();
      this.#data = "";
      if (data) yield data;
    } else if (line.startsWith(":")) {
      yield SIGN_OF_LIFE;
    } else if (!/^(event|id|retry):/.test(line)) {
      this.#other += `${line}\n`;
    }
  }
}

function isComplete(data: string): boolean {
  try {
    JSON.parse(data);
    return true;
  } catch {
    return data.trim() === "[DONE]";
  }
}
