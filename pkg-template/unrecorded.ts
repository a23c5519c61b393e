// What a run has emitted that its history will never hold, or does not hold yet.

import type { CoreEvent } from "./bridge/batch.js";

/** What a failed attempt leaves void. */
const OF_ATTEMPT = ["text_delta", "reasoning_delta", "tool_args_delta", "provider_tool"];

/** Keeps one event for each thing that is under way, however many the run has emitted about it. */
export class Unrecorded {
  /** By the id of their call, or else by their type. A source or a file is its own key. */
  readonly #events = new Map<unknown, CoreEvent>();
  readonly #children = new Map<unknown, { name: unknown; unrecorded: Unrecorded }>();

  note(event: CoreEvent): void {
    const events = this.#events;
    switch (event.type) {
      case "text_delta":
      case "reasoning_delta":
      case "tool_args_delta":
        this.#join(event);
        break;
      case "step_start":
      case "tool_progress":
        events.set(event.id ?? event.type, { ...event });
        break;
      case "source":
        if (event.callId || events.has("step_start")) events.set(event, { ...event });
        break;
      case "file":
        if (events.has("step_start")) events.set(event, { ...event });
        break;
      case "provider_tool": {
        // A later event may lack the arguments.
        const key = `${event.type} ${event.id}`;
        events.set(key, { ...events.get(key), ...structuredClone(event) });
        break;
      }
      case "retry":
        this.#drop(({ type }) => OF_ATTEMPT.includes(type));
        break;
      case "message":
        events.clear();
        break;
      case "tool_result":
        this.#drop(({ id, callId }) => (id ?? callId) === event.id);
        break;
      case "child":
        this.#noteChild(event);
        break;
    }
  }

  list(): CoreEvent[] {
    const ofChildren = [...this.#children].flatMap(([id, { name, unrecorded }]) =>
      unrecorded.list().map((event) => ({ type: "child", id, name, event })),
    );
    return [...structuredClone([...this.#events.values()]), ...ofChildren];
  }

  #join(delta: CoreEvent): void {
    const key = delta.id ?? delta.type;
    let joined = this.#events.get(key);
    if (!joined) {
      // Outside a step it is a hook's answer to blocked input, which is recorded already.
      if (!this.#events.has("step_start")) return;
      joined = delta.partial ? { ...delta, content: "", partial: [] } : { ...delta, content: "" };
      this.#events.set(key, joined);
    }
    joined.content += delta.content as string;
    if (delta.partial) addEdits(joined.partial as unknown[], delta.partial as unknown[]);
  }

  #drop(isOver: (event: CoreEvent) => boolean): void {
    for (const [key, event] of this.#events) {
      if (isOver(event)) this.#events.delete(key);
    }
  }

  #noteChild({ id, name, event }: CoreEvent): void {
    const { type } = event as CoreEvent;
    if (type === "done" || type === "error") {
      this.#children.delete(id);
      return;
    }
    const child = this.#children.get(id) ?? { name, unrecorded: new Unrecorded() };
    this.#children.set(id, child);
    child.unrecorded.note(event as CoreEvent);
  }
}

/** An edit brings each object and array empty, and the run's own reader goes on to fill that very one. */
function addEdits(joined: unknown[], edits: unknown[]): void {
  for (const edit of edits) {
    if (Array.isArray(edit)) joined.push([]);
    else joined.push(typeof edit === "object" && edit !== null ? {} : edit);
  }
}
