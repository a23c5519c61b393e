import type { Fields } from "../../bridge/encode.js";
import { fieldsOf } from "../json-text.js";
import { isLastEvent } from "../responses.js";

/** Tells which events of a socket belong to a response that has ended, as `response.done` may after `response.completed`. */
export class LateEvents {
  readonly #ended = new Set<unknown>();
  /** Whether this server begins a response with `response.created`. */
  #announces = false;
  #isBetweenResponses = false;

  /** Call with each event, in order. */
  isLate(event: Fields): boolean {
    const id = fieldsOf(event.response).id ?? event.response_id;
    if (event.type === "response.created") {
      this.#announces = true;
      // A server may give all its responses the same id.
      this.#ended.delete(id);
    } else if (id === undefined ? this.#isUnannounced(event) : this.#ended.has(id)) {
      return true;
    }
    if (isOfResponse(event)) this.#isBetweenResponses = isLastEvent(event);
    if (isLastEvent(event)) this.#ended.add(id);
    return false;
  }

  /** Most events name no response. A refusal may come without an announcement. */
  #isUnannounced(event: Fields): boolean {
    const isOutOfTurn = this.#announces && this.#isBetweenResponses;
    return isOutOfTurn && isOfResponse(event) && event.type !== "response.failed";
  }
}

function isOfResponse({ type }: Fields): boolean {
  return typeof type === "string" && type.startsWith("response.");
}
