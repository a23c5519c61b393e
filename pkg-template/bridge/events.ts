// Finishes the core's events as the reader takes them, so that a partial value is never ahead of its event.

import type { AgentContext } from "../context.js";
import type { AgentEvent, RunResult } from "../types/events.js";
import type { CoreEvent } from "./batch.js";
import { type ErrorJson, toError } from "./core.js";
import { type Envelope, open } from "./handler.js";
import { PartialValue } from "./partial.js";
import type { Table } from "./table.js";

export class EventReviver {
  readonly #table: Table;
  /** By call id, and the output under `undefined`. */
  readonly #partials = new Map<unknown, PartialValue>();

  /** Each child's partial values are its own. */
  readonly #children = new Map<unknown, EventReviver>();
  readonly #context: AgentContext;

  constructor(table: Table, context: AgentContext) {
    this.#table = table;
    this.#context = context;
  }

  revive(event: CoreEvent): AgentEvent {
    if (event.partial) this.#applyEdits(event);
    if (event.type === "child") this.#reviveChild(event);
    if (event.type === "retry") event.error = toError(event.error as ErrorJson, this.#table);
    if (event.type === "message") this.#partials.clear();
    return event as AgentEvent;
  }

  #reviveChild(holder: CoreEvent): void {
    const event = holder.event as CoreEvent;
    const child = this.#children.get(holder.id) ?? new EventReviver(this.#table, this.#context);
    this.#children.set(holder.id, child);
    if (event.type === "done") event.result = reviveResult(event.result, this.#context, this.#table);
    if (event.type === "error") event.error = toError(event.error as ErrorJson, this.#table);
    holder.event = child.revive(event);
  }

  /** The core writes edits where the reader finds the value. */
  #applyEdits(event: CoreEvent): void {
    let value = this.#partials.get(event.id);
    if (!value) {
      value = new PartialValue();
      this.#partials.set(event.id, value);
    }
    event.partial = value.apply(event.partial as unknown[]);
  }
}

export function reviveResult(json: unknown, context: AgentContext, table: Table): RunResult {
  const result = { ...(json as RunResult), context };
  if (result.output) result.output = open(result.output as Envelope, table);
  return result;
}
