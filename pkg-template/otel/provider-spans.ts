// The spans of the tools that the provider runs for one agent.

import type { Context, Span, Tracer } from "@opentelemetry/api";
import type { ProviderCall } from "../types/messages.js";
import { markFailed } from "./attributes.js";

export class ProviderSpans {
  readonly #tracer: Tracer;
  readonly #recordsContent: boolean;
  /** A call may end in a later request than it began in. */
  readonly #open = new Map<string, { span: Span; isOfLastRequest: boolean }>();
  readonly #ofRequest = new Map<string, ProviderCall>();

  constructor(tracer: Tracer, recordsContent: boolean) {
    this.#tracer = tracer;
    this.#recordsContent = recordsContent;
  }

  /** Those that the last request has told of. */
  get calls(): ProviderCall[] {
    return [...this.#ofRequest.values()];
  }

  take({ id, name, status, args }: ProviderCall, parent: Context): void {
    const known = this.#ofRequest.get(id);
    this.#ofRequest.set(id, { id, name, status, args: args ?? known?.args });
    if (known && known.status !== "running") return;
    const span = this.#open.get(id)?.span ?? this.#start(id, name, parent);
    if (this.#recordsContent && args !== undefined) {
      span.setAttribute("gen_ai.tool.call.arguments", JSON.stringify(args));
    }
    if (status === "running") return;
    if (status === "failed") markFailed(span, { code: "tool_error" }, false);
    this.#open.delete(id);
    span.end();
  }

  startRequest(): void {
    this.#ofRequest.clear();
    for (const call of this.#open.values()) call.isOfLastRequest = false;
  }

  /** The last request's reply is not used, so no later one goes on with the calls that began in it. */
  discardRequest(): void {
    for (const [id, { isOfLastRequest }] of this.#open) {
      if (isOfLastRequest) this.#leaveUnfinished(id);
    }
  }

  end(): void {
    for (const id of this.#open.keys()) this.#leaveUnfinished(id);
  }

  #start(id: string, name: string, parent: Context): Span {
    const attributes = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.type": "extension",
      "gen_ai.tool.call.id": id,
    };
    const span = this.#tracer.startSpan(`execute_tool ${name}`, { attributes }, parent);
    this.#open.set(id, { span, isOfLastRequest: true });
    return span;
  }

  #leaveUnfinished(id: string): void {
    this.#open.get(id)?.span.setAttribute("agentfold.unfinished", true).end();
    this.#open.delete(id);
  }
}
