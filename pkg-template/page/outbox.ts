// The user's messages that are neither recorded nor waiting for a run of their own.

import { userChatMessage } from "./messages.js";
import type { Outgoing } from "./plans.js";
import type { Recorded } from "./recorded.js";
import type { ChatMessage } from "./types.js";

export class Outbox {
  /** A run has taken them, and records them at its next step or pause. */
  #steered: Outgoing[] = [];
  #unsent: Outgoing[] = [];

  get unsent(): readonly Outgoing[] {
    return this.#unsent;
  }

  get hasSteered(): boolean {
    return this.#steered.length > 0;
  }

  /** `sending` is the message whose run is starting, and `queued` are those that wait for a run of their own. */
  show(sending: Outgoing | undefined, queued: Outgoing[]): ChatMessage[] {
    const marked = (all: Outgoing[], status?: ChatMessage["status"]) =>
      all.map(({ id, content }) => ({ ...userChatMessage(id, content), status }));
    return [
      ...marked(sending ? [sending] : []),
      ...marked(this.#unsent, "unsent"),
      ...marked([...this.#steered, ...queued], "queued"),
    ];
  }

  addSteered(message: Outgoing): void {
    this.#steered.push(message);
  }

  addUnsent(message: Outgoing): void {
    this.#unsent.push(message);
  }

  /** Without an id, removes them all. */
  removeUnsent(id?: string): void {
    this.#unsent = this.#unsent.filter((message) => id !== undefined && message.id !== id);
  }

  /** A steered message is recorded under an id of the core's, so it is known by its text. */
  noteRecorded(before: Recorded, after: Recorded): void {
    if (this.#steered.length === 0 || before === after) return;
    const known = new Set([...before.messages, ...before.steered].map(({ id }) => id));
    for (const { id, role, content } of [...after.messages, ...after.steered]) {
      const [first] = this.#steered;
      const isFirst = first && userChatMessage(id, first.content).content === content;
      if (role === "user" && isFirst && !known.has(id)) this.#steered.shift();
    }
  }

  /** For when no run is left that could record a steered message. */
  giveUpSteered(): void {
    this.#unsent.push(...this.#steered.splice(0));
  }
}
