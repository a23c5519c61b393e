import { readPayloads } from "../sse.js";

/** The payloads of one HTTP response, with the means to hang up on it. */
export class Source {
  readonly #payloads: AsyncGenerator<string, void>;
  readonly #connection: AbortController;

  constructor(response: Response, connection: AbortController) {
    this.#payloads = readPayloads(response.body, connection.signal);
    this.#connection = connection;
  }

  /** Gives `undefined` at the end of the body. */
  async next(): Promise<string | undefined> {
    return (await this.#payloads.next()).value ?? undefined;
  }

  close(): void {
    this.#connection.abort();
  }
}

/** The body of a response that is not streamed, within the limit on its size. */
export async function readWhole(response: Response, signal: AbortSignal): Promise<string> {
  let whole = "";
  for await (const payload of readPayloads(response.body, signal)) whole = payload;
  return whole;
}
