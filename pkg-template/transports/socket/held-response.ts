// Tells whether a request exactly extends what the provider holds, and writes the message that asks for a response.

import type { Fields } from "../../bridge/encode.js";
import { isObject } from "../../bridge/encode.js";
import { credentialsOfTool } from "../../bridge/mask.js";
import { fieldsOf, parseFields, readMembers, splitJson, writeMembers } from "../json-text.js";

/** With one of these in the caller's `body`, the provider's history is not the request's alone. */
const OTHER_HISTORIES = ["conversation", "previous_response_id"];

/** A request's body, still as text. */
export class SocketRequest {
  readonly items: string[];
  /** All but the items. */
  readonly settings: string;
  readonly hasOtherHistory: boolean;
  readonly #members: Map<string, string>;

  constructor(body: Uint8Array) {
    const members = readMembers(new TextDecoder().decode(body));
    this.items = splitJson(members.get("input") ?? "[]");
    // A socket always streams, and has no background mode.
    for (const key of ["input", "stream", "background"]) members.delete(key);
    this.#members = members;
    this.settings = writeMembers(members);
    this.hasOtherHistory = OTHER_HISTORIES.some((key) => members.has(key));
  }

  get toolCredentials(): [string, string][] {
    const tools: unknown = JSON.parse(this.#members.get("tools") ?? "[]");
    return Array.isArray(tools) ? tools.flatMap(credentialsOfTool) : [];
  }

  /** With `previous`, which this request must extend, the message has only the new items. */
  toMessage(previous?: HeldResponse): string {
    const members = new Map([["type", '"response.create"'], ...this.#members]);
    if (previous) members.set("previous_response_id", JSON.stringify(previous.id));
    members.set("input", `[${this.items.slice(previous?.length).join(",")}]`);
    return writeMembers(members);
  }
}

/** What the events of a response have shown of its output. */
export class StreamedOutput {
  /** The items that have had an event for their end. */
  readonly items: unknown[] = [];
  hasBegun = false;
  #added = 0;
  #places = 0;

  /** The response has at least this many items. */
  get length(): number {
    return Math.max(this.items.length, this.#added, this.#places);
  }

  note({ type, item, delta, output_index: index }: Fields): void {
    this.hasBegun ||= item !== undefined || delta !== undefined || index !== undefined;
    if (type === "response.output_item.added") this.#added += 1;
    if (type === "response.output_item.done") this.items.push(item);
    if (typeof index === "number") this.#places = Math.max(this.#places, index + 1);
  }
}

/** A completed response, with the request that it answered. */
export class HeldResponse {
  readonly id: string;
  readonly #request: SocketRequest;
  /** Each item as its own event had it, and as the last event had it. Encrypted reasoning differs between the two. */
  readonly #output: Fields[][];

  /** `undefined` unless the next request can build on this response. */
  static of(request: SocketRequest, streamed: StreamedOutput, response: Fields): HeldResponse | undefined {
    const { id, status, output } = response;
    if (typeof id !== "string" || status !== "completed" || request.hasOtherHistory) return undefined;
    const lastItems: unknown[] = Array.isArray(output) ? output : [];
    const length = Math.max(streamed.items.length, lastItems.length);
    // An item that was never shown whole would be taken for a new one, and the provider would have it twice.
    if (length === 0 || length < streamed.length) return undefined;
    const items = Array.from({ length }, (_, at) => [streamed.items[at], lastItems[at]].filter(isObject));
    return new HeldResponse(id, request, items);
  }

  private constructor(id: string, request: SocketRequest, output: Fields[][]) {
    this.id = id;
    this.#request = request;
    this.#output = output;
  }

  /** How many items the provider holds. */
  get length(): number {
    return this.#request.items.length + this.#output.length;
  }

  isExtendedBy({ settings, items }: SocketRequest): boolean {
    const sent = this.#request.items;
    if (settings !== this.#request.settings || items.length <= this.length) return false;
    if (!sent.every((item, at) => item === items[at])) return false;
    const echoes = items.slice(sent.length, this.length).map(parseFields);
    return this.#output.every((forms, at) => forms.some((form) => isEchoOf(echoes[at], form)));
  }

  /** Whether it made calls that `request` knows nothing of. Then another agent of the run will come back to it. */
  isAwaitedBeside({ items }: SocketRequest): boolean {
    const call = this.#output.flat().find(({ type }) => type === "function_call");
    return call !== undefined && !items.some((item) => item.includes(JSON.stringify(call.call_id)));
  }
}

/** The core sends an item back without its id, its status and its annotations. All that it does send must be the same. */
function isEchoOf(echo: unknown, original: unknown): boolean {
  if (Array.isArray(echo)) {
    const isAsLong = Array.isArray(original) && original.length === echo.length;
    return isAsLong && echo.every((item, at) => isEchoOf(item, original[at]));
  }
  if (!isObject(echo)) return echo === original;
  return Object.entries(echo).every(([key, value]) => isEchoOf(value, fieldsOf(original)[key]));
}
