import type { Fields } from "../../bridge/encode.js";
import { AgentError } from "../../errors.js";
import { fieldsOf, parseFields } from "../json-text.js";
import { hasEnded, hasFailed, isLastEvent, withCancellationAsFailure } from "../responses.js";
import { SIGN_OF_LIFE } from "../sse.js";

/** Has the core send the request again, with the response's id. */
export class NeedsRetry extends AgentError {
  constructor(message: string) {
    super("network", message);
  }
}

/** How much of a response the core has been given. It makes one series of events out of streams and polls. */
export class Progress {
  id: string | undefined;
  /** The number of the last event. */
  cursor: number | undefined;
  isFinished = false;
  /** Without numbers on its events, a stream cannot be continued. */
  canRejoin = true;
  /** Whether some of an item's text has been given. The finished response cannot supply only the rest. */
  #isWithinItem = false;

  /** Takes an event or a whole response, and gives what the core is to read for it. */
  accept(payload: string, fields = parseFields(payload)): string {
    const isResponse = fields.type === undefined && typeof fields.id === "string";
    return isResponse ? this.#acceptResponse(payload, fields) : this.#acceptEvent(payload, fields);
  }

  #acceptResponse(payload: string, response: Fields): string {
    if (this.#isWithinItem && hasEnded(response) && !hasFailed(response)) {
      throw new NeedsRetry("the reply's stream broke, and the provider does not continue it");
    }
    const isFirst = this.id === undefined;
    this.id ??= response.id as string;
    this.isFinished = hasEnded(response);
    // The core reads a failure from the response's status, whatever the event is called.
    if (this.isFinished) return `{"type":"response.completed","response":${payload}}`;
    return isFirst ? `{"type":"response.created","response":${payload}}` : SIGN_OF_LIFE;
  }

  #acceptEvent(payload: string, event: Fields): string {
    const { type, sequence_number: number } = event;
    if (typeof type !== "string") return payload;
    if (typeof number !== "number") this.canRejoin &&= !type.startsWith("response.");
    else if (this.cursor !== undefined && number <= this.cursor && type !== "error") return SIGN_OF_LIFE;
    else this.cursor = number;

    const { id } = fieldsOf(event.response);
    if (typeof id === "string") this.id ??= id;
    if (type.endsWith(".delta")) this.#isWithinItem = true;
    if (type === "response.output_item.done") this.#isWithinItem = false;
    this.isFinished = isLastEvent(event);
    return withCancellationAsFailure(payload, event);
  }
}
