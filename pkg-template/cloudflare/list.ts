// An owner's list of conversations. It is kept in an object of its own, and each conversation reports to that.

import { extrasOf, type StoreExtras } from "../bridge/store-extras.js";
import { AgentError } from "../errors.js";
import { noContent, uncachedJson } from "../http/responses.js";
import { SerialQueue } from "../serial-queue.js";
import { durableObjectStore } from "../stores/durable-object.js";
import { groupFor, logIdOf } from "../stores/log-ids.js";
import { listPage } from "../stores/pages.js";
import { deleteEntry, listEntries, putEntry } from "../stores/sqlite/entries.js";
import { deliverOrThrow, type ListEnvelope, type Namespace } from "./envelope.js";
import { LISTED_KEY, type ObjectState } from "./state.js";

/** What is used of a real binding, beyond `Namespace`. */
interface Binding extends Namespace {
  idFromName(name: string): { equals(other: unknown): boolean };
  jurisdiction(name: string): Binding;
}

export async function respondAsList({ storage }: ObjectState, envelope: ListEnvelope): Promise<Response> {
  const { sql } = storage;
  if (envelope.action === "list") {
    const group = groupFor(envelope.owner);
    return uncachedJson(await listPage(envelope, (after, limit) => listEntries(sql, group, after, limit)));
  }
  const { entry, owner, id = "" } = envelope;
  storage.transactionSync(() => (entry ? putEntry(sql, entry) : deleteEntry(sql, logIdOf(owner, id))));
  return noContent();
}

/** Keeps a conversation's entry in its owner's list the same as the one in its own store. */
export class ListReporter {
  /** Set once a managed route has been seen. A conversation that was ever listed stays so. */
  isManaged: boolean;
  readonly #state: ObjectState;
  readonly #env: unknown;
  /** Reports go one at a time, so that an older one cannot arrive last. */
  readonly #reporting = new SerialQueue();

  constructor(state: ObjectState, env: unknown, isManaged: boolean) {
    this.#state = state;
    this.#env = env;
    this.isManaged = isManaged;
  }

  async isListed(): Promise<boolean> {
    return Boolean(await this.#state.storage.get(LISTED_KEY));
  }

  report(owner: string, id: string): Promise<void> {
    return this.#reporting.add(() => this.#report(owner, id));
  }

  async #report(owner: string, id: string): Promise<void> {
    const { storage } = this.#state;
    const listed = await storage.get<string | null>(LISTED_KEY);
    if (!this.isManaged && listed === undefined) return;
    const { index } = extrasOf(durableObjectStore(storage)) as StoreExtras;
    const [own] = await index.list(groupFor(undefined), undefined, 1);
    const entry = own && { ...own, logId: logIdOf(owner, id) };
    const json = entry ? JSON.stringify(entry) : null;
    if (json === (listed ?? null)) return;

    // A crash can lose the answer to a report. With this stored, the next report is sent whatever it says.
    await storage.put(LISTED_KEY, "unknown");
    await deliverOrThrow(this.#findNamespace(logIdOf(owner, id)), { action: "index", owner, id, entry });
    await storage.put(LISTED_KEY, json);
  }

  /** An object is not told its namespace, and an alarm has no Worker to ask. It is the one that gives this object's id. */
  #findNamespace(name: string): Namespace {
    const { id } = this.#state;
    const { jurisdiction } = id as { jurisdiction?: string };
    const bindings = Object.values(Object(this.#env)).filter(isBinding);
    const found = bindings
      .map((binding) => (jurisdiction ? binding.jurisdiction(jurisdiction) : binding))
      .find((binding) => binding.idFromName(name).equals(id));
    if (found) return found;
    throw new AgentError(
      "invalid_config",
      "for manage, the Worker that exports the object's class must also bind it",
    );
  }
}

/** A service binding has a method of any name, so only the class tells. */
function isBinding(value: unknown): value is Binding {
  return Object.prototype.toString.call(value) === "[object DurableObjectNamespace]";
}
