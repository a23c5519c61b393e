import { checkAddress } from "../http/gate.js";
import { checkKey, type ServerInput, toQueuedTurn } from "../http/stored/queue.js";
import type { Scope } from "../types/messages.js";
import { deliverOrThrow, type Namespace } from "./envelope.js";

/** The options of `conversation(…).send`. */
export interface ScheduleOptions {
  /** Labels everything that the turn reads and writes. */
  scope?: Scope;
  /** A second `send` with the same key adds nothing. You also need it to cancel the turn. */
  key?: string;
  /** The turn runs no earlier than this. Default: now. */
  at?: Date;
}

/** One conversation in its Durable Object, as your own server code sees it. */
export interface ConversationStub {
  /**
   * Queues a turn that the server starts, and resolves once that is stored. The model receives `input`, and the
   * user sees only the reply. The turn runs after any live run and any pending approval.
   */
  send(input: ServerInput, options?: ScheduleOptions): Promise<void>;
  /** Removes the queued turn that has this key, and returns whether there was one. The key can then be used again. */
  cancel(key: string): Promise<boolean>;
}

/**
 * Reaches a conversation from your own code, such as a webhook, a cron trigger or a tool. `namespace` is the binding
 * of the class that `conversationObject` returned.
 */
export function conversation(namespace: Namespace, owner: string, id: string): ConversationStub {
  checkAddress(owner, id);
  return {
    async send(input, options) {
      const turn = JSON.stringify(toQueuedTurn(input, { ...options }));
      await deliverOrThrow(namespace, { action: "send", owner, id }, turn);
    },
    async cancel(key) {
      return (await deliverOrThrow(namespace, { action: "cancel", owner, id, key: checkKey(key) })).json();
    },
  };
}
