import type { TransportRequest } from "../../types/transport.js";
import { readMembers, writeMembers } from "../json-text.js";
import { withoutContentType } from "../responses.js";

/** The requests of background mode, with the address and the headers of one of the core's. */
export class BackgroundApi {
  readonly isStreamed: boolean;
  readonly #request: TransportRequest;
  readonly #members: Map<string, string>;

  constructor(request: TransportRequest) {
    this.#request = request;
    this.#members = readMembers(new TextDecoder().decode(request.body)).set("background", "true");
    this.isStreamed = this.#members.get("stream") === "true";
  }

  create(signal: AbortSignal): Promise<Response> {
    const { url, headers, http } = this.#request;
    const body = new TextEncoder().encode(writeMembers(this.#members));
    return http(url, { method: "POST", headers, body, signal });
  }

  retrieve(id: string, signal: AbortSignal): Promise<Response> {
    return this.#send("GET", this.#urlOf(id, ""), signal);
  }

  /** The events after the one with this sequence number, or else all of them. */
  stream(id: string, after: number | undefined, signal: AbortSignal): Promise<Response> {
    const query = after === undefined ? "stream=true" : `stream=true&starting_after=${after}`;
    return this.#send("GET", this.#urlOf(id, "", query), signal);
  }

  cancel(id: string, signal: AbortSignal): Promise<Response> {
    return this.#send("POST", this.#urlOf(id, "/cancel"), signal);
  }

  #send(method: string, url: string, signal: AbortSignal): Promise<Response> {
    const { headers, http } = this.#request;
    return http(url, { method, headers: withoutContentType(headers), signal });
  }

  /** The base URL may be relative, and may have a query, as Azure's does. */
  #urlOf(id: string, action: string, extraQuery?: string): string {
    const [path, ownQuery] = this.#request.url.split(/\?(.*)/s);
    const query = [ownQuery, extraQuery].filter(Boolean).join("&");
    return `${path}/${encodeURIComponent(id)}${action}${query && `?${query}`}`;
  }
}
