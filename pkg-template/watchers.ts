// The readers that `run.watch` adds. Each starts from the history, so the run keeps no events for them.

import type { CoreEvent } from "./bridge/batch.js";
import { EventReviver } from "./bridge/events.js";
import type { Table } from "./bridge/table.js";
import type { AgentContext } from "./context.js";
import type { AgentError } from "./errors.js";
import { EventQueue } from "./event-queue.js";
import type { AgentEvent } from "./types/events.js";
import { Unrecorded } from "./unrecorded.js";

/** Where a run's entries are: in `context`, from the position `start` on. */
interface RunEntries {
  context: AgentContext;
  start: number;
}

interface Watcher {
  queue: EventQueue;
  /** Names events that it was given from the history, and that the run may be yet to emit. */
  replayed: Set<string | undefined>;
}

export class Watchers {
  /** Unset if the run failed before it began. */
  entries: RunEntries | undefined;
  readonly #table: Table;
  readonly #all = new Set<Watcher>();
  readonly #unrecorded = new Unrecorded();
  #last: CoreEvent | undefined;
  #endPosition: number | undefined;

  constructor(table: Table) {
    this.#table = table;
  }

  /** Call it before the run's own reader gets the event, since that reader's copy is changed in place. */
  push(event: CoreEvent): void {
    this.#unrecorded.note(event);
    if (this.#all.size === 0) return;
    const key = keyOfLateEvent(event);
    for (const { queue, replayed } of this.#all) {
      if (key === undefined || !replayed.delete(key)) queue.push(structuredClone(event));
    }
  }

  /** Later entries are not this run's. */
  markEnd(): void {
    this.#endPosition ??= this.entries?.context.$held().peek((held) => held.length()) ?? 0;
  }

  end(last: CoreEvent): void {
    this.markEnd();
    this.#last = last;
    for (const { queue } of this.#all) close(queue, last);
    this.#all.clear();
  }

  add(): AsyncIterator<AgentEvent> {
    const queue = new EventQueue();
    queue.reviver = this.entries && new EventReviver(this.#table, this.entries.context);
    const recorded = this.#replay();
    for (const event of recorded) queue.push(event);
    if (this.#last) {
      close(queue, this.#last);
      return queue.read(async () => {});
    }
    for (const event of this.#unrecorded.list()) queue.push(event);
    const watcher = { queue, replayed: new Set(recorded.map(keyOfLateEvent)) };
    this.#all.add(watcher);
    return queue.read(async () => this.#all.delete(watcher));
  }

  #replay(): CoreEvent[] {
    if (!this.entries || this.entries.context.$held().isDisposed) return [];
    const { context, start } = this.entries;
    const end = this.#endPosition;
    return JSON.parse(context.$held().use((held) => held.replay(start, end ?? held.length())));
  }
}

function close(queue: EventQueue, last: CoreEvent): void {
  queue.push(last);
  queue.close(last.error as AgentError | undefined);
}

/** A run waits for its store, or for a hook, between recording what these events tell and emitting them. */
function keyOfLateEvent(event: CoreEvent): string | undefined {
  switch (event.type) {
    case "child": {
      const key = keyOfLateEvent(event.event as CoreEvent);
      return key && `${event.id} ${key}`;
    }
    case "approval_request":
    case "step_end":
    case "error":
      return `${event.type} ${event.id ?? event.step}`;
    case "done":
      return `done ${(event.result as { status: string }).status}`;
  }
}
