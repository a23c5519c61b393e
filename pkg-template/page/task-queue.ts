// The tasks of a conversation that wait for their turn.

import type { Outgoing } from "./plans.js";
import type { Task } from "./task.js";

export class TaskQueue {
  #tasks: Task[] = [];
  /** Messages that were sent during a run. They must not close calls that their user had not seen yet. */
  readonly #deferring = new WeakSet<Task>();

  get isEmpty(): boolean {
    return this.#tasks.length === 0;
  }

  get messages(): Outgoing[] {
    return this.#tasks.flatMap(({ action }) => action.message ?? []);
  }

  get pendingIds(): string[] {
    return this.#tasks.flatMap(({ action }) => action.answers ?? []);
  }

  add(task: Task, isDuringRun: boolean): void {
    this.#tasks.push(task);
    if (!task.action.message) return;
    if (isDuringRun) this.#deferring.add(task);
    // This message closes the pending calls anyway, and the earlier ones must keep their place before it.
    else for (const earlier of this.#tasks) this.#deferring.delete(earlier);
  }

  takeNext(hasPendingCalls: boolean): Task | undefined {
    const next = this.#tasks.find((task) => !(hasPendingCalls && this.#deferring.has(task)));
    return this.takeAll((task) => task === next)[0];
  }

  takeAll(isWanted: (task: Task) => boolean): Task[] {
    const taken = this.#tasks.filter(isWanted);
    this.#tasks = this.#tasks.filter((task) => !isWanted(task));
    return taken;
  }
}
