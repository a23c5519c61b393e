/// <reference lib="esnext.disposable" preserve="true" />

import { encode } from "./bridge/encode.js";
import { encodeMessages } from "./bridge/foreign.js";
import { HeldContext } from "./bridge/held-context.js";
import { launch } from "./bridge/job.js";
import { StoreLink } from "./bridge/store.js";
import { Subscribers } from "./bridge/subscribers.js";
import { Table } from "./bridge/table.js";
import { AgentError } from "./errors.js";
import { SerialQueue } from "./serial-queue.js";
import type { RunEnding } from "./types/ending.js";
import type { Message, Usage } from "./types/messages.js";
import type { Pending } from "./types/pending.js";
import type { Store } from "./types/store.js";

/** A point in a conversation that you can return to with `restore`. It never changes. */
export interface ContextSnapshot {
  readonly id: string;
  /** The messages up to this point. Each access returns a new copy. */
  readonly messages: Message[];
}

/** One node of a conversation's tree, as returned by `context.nodes()`. */
export interface ContextNode {
  /** Pass it to `restore` to go back to this node. Restoring to a step includes its tool results. */
  id: string;
  /** The previous node. For the first node of a sub-agent, it is the step that called the sub-agent. */
  parentId?: string;
  /** A `"step"` is a model's reply together with the results of its calls. */
  kind: "message" | "step" | "fold";
  /** The node's messages as the model sees them, so a shortened result is shortened here too. */
  messages: Message[];
  /** The summary of a fold. */
  summary?: string;
  /** Input that a hook blocked, with the hook's answer. No model sees them, so `messages` is empty. */
  block?: { input: Message[]; text: string };
  /** How the run ended, if this is the last node that the run wrote. */
  ending?: RunEnding;
  /** The id of the model that wrote a step. */
  model?: string;
  /** The name of the sub-agent or the workflow step that the node belongs to. */
  child?: string;
  /** Whether the node is on the current branch. */
  onBranch: boolean;
  /** The usage of the node's own request, and of failed attempts and summaries just before it. */
  usage: Usage;
  /** When the node started, in milliseconds since 1970. */
  startedAt: number;
  durationMs: number;
}

const snapshots = new WeakMap<ContextSnapshot, HeldContext>();

// Where a runtime lacks `Symbol.dispose`, compilers that lower `using` look for this one.
const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for("Symbol.dispose") as never);

/**
 * The history of one conversation. Pass the same context to each run of that conversation.
 *
 * Only one run can use a context at a time. During a run you can read or fork the context, but changing it
 * throws `context_busy`. Messages are copied on their way in and out.
 */
export class AgentContext {
  #held = new HeldContext();
  #store: StoreLink | undefined;
  /** The head at which the store's lock showed a live run elsewhere. */
  #runningAt: string | undefined;
  #subscribers: Subscribers | undefined;
  readonly #saving = new SerialQueue();

  /** Creates a conversation in memory. For one that is saved in a store, use `AgentContext.open`. */
  constructor(messages?: readonly Message[]) {
    if (messages === undefined) return;
    const json = encodeMessages(messages, "messages");
    this.#held.use((context) => context.addAll(json));
  }

  /** The messages that the model sees now: the current branch, with any folds applied. */
  get messages(): Message[] {
    return readMessages(this.#held);
  }

  /** The total usage of the current branch, including sub-agents and summaries. */
  get usage(): Usage {
    return JSON.parse(this.#held.withWhole((context) => context.usage()));
  }

  /** All the scopes on `messages`. */
  get scopes(): string[] {
    return JSON.parse(this.#held.use((context) => context.scopes()));
  }

  /**
   * The calls that are waiting for an approval or a result, including those of sub-agents and workflow steps.
   */
  get pending(): Pending[] {
    return JSON.parse(this.#held.use((context) => context.pending()));
  }

  /**
   * Whether a crash or a reload interrupted the last run. Call `agent.resume(context)` to continue it. This
   * is `false` for a run that is paused, or that is known to be running elsewhere.
   */
  get interrupted(): boolean {
    return this.#held.use((context) => context.interrupted() && context.head() !== this.#runningAt);
  }

  /**
   * How the last run on this branch ended. It is `undefined` if that run is still running, is paused or is
   * `interrupted`, or if the first release stored it.
   */
  get ending(): RunEnding | undefined {
    return JSON.parse(this.#held.use((context) => context.ending())) ?? undefined;
  }

  /**
   * Calls `listener` after the context changes, whether through a run or through `add`, `restore` or `merge`. A
   * reply changes the context when it is complete, not while it streams. Returns a function that unsubscribes.
   */
  subscribe(listener: () => void): () => void {
    if (typeof listener !== "function") throw new AgentError("invalid_input", "subscribe takes a function");
    return this.$subscribers().add(listener);
  }

  /**
   * Adds a message without calling a model. Unless it is a tool result, any calls that are still waiting are
   * closed with an error result.
   */
  add(message: Message): void {
    const json = encodeMessages(message, "message");
    this.#held.use((context) => context.add(json));
    this.#subscribers?.notify();
  }

  /** Marks the current point, so that you can `restore` it later. Nothing is copied. */
  snapshot(): ContextSnapshot {
    return snapshotOf(this.#held.fork());
  }

  /** Moves to a snapshot, or to the id of a snapshot or a node. The branch that you leave is kept. */
  restore(to: ContextSnapshot | string): void {
    const id = typeof to === "string" ? to : to?.id;
    if (typeof id !== "string") throw new AgentError("invalid_input", "restore takes a snapshot or an id");
    this.#held.withWhole((context) => context.restore(id));
    this.#subscribers?.notify();
  }

  /** Returns the end of every branch, oldest first. */
  branches(): ContextSnapshot[] {
    const tips: string[] = JSON.parse(this.#held.withWhole((context) => context.tips()));
    return tips.map((id) => {
      const held = this.#held.fork();
      held.use((context) => context.restore(id));
      return snapshotOf(held);
    });
  }

  /** Returns an independent copy of the conversation, in constant time. The copy has no store. */
  fork(): AgentContext {
    return AgentContext.$holding(this.#held.fork());
  }

  /** Appends the messages that `other` has and this branch lacks. Merging twice adds nothing more. */
  merge(other: AgentContext | ContextSnapshot): void {
    const source = other instanceof AgentContext ? other.#held : snapshots.get(other);
    if (!source) throw new AgentError("invalid_input", "merge takes a context or a snapshot");
    const handle = source.withWhole((context) => context);
    this.#held.withWhole((context) => context.merge(handle));
    this.#subscribers?.notify();
  }

  /** Returns the nodes of every branch, oldest first. */
  nodes(): ContextNode[] {
    return JSON.parse(this.#held.withWhole((context) => context.nodes()));
  }

  /**
   * Returns messages that the model does not see. Pass the id of a fold, the call id of a shortened result or
   * of a sub-agent, or the id of a `child` event.
   */
  unfold(id: string): Message[] {
    const text = String(id);
    return JSON.parse(this.#held.withWhole((context) => context.unfold(text)));
  }

  /** Returns the whole conversation, with every branch, as JSON that `fromJSON` can read. */
  toJSON(): unknown {
    return JSON.parse(new TextDecoder().decode(this.#held.withWhole((context) => context.dump())));
  }

  /**
   * Restores a conversation from the value that `toJSON` returned, or from its JSON text. Throws
   * `invalid_input` if the data is damaged or was written by a newer release.
   */
  static fromJSON(json: unknown): AgentContext {
    // `trim` drops a byte order mark too.
    const text = typeof json === "string" ? json.trim() : encode(json, "invalid_input");
    return AgentContext.$holding(HeldContext.fromJson(new TextEncoder().encode(text)));
  }

  /**
   * Loads the conversation `id` from a store, or starts a new one. Runs on this context save each step as it
   * happens.
   */
  static async open(store: Store, id: string): Promise<AgentContext> {
    return AgentContext.$open(new StoreLink(store, id));
  }

  /** @internal */
  static async $open(store: StoreLink): Promise<AgentContext> {
    const opened = AgentContext.$holding(new HeldContext(), store);
    const loaded = await opened.#load(store, 0);
    if (!opened.interrupted) return opened;
    if (await store.isRunning()) opened.$markRunning();
    // The run may have ended, and freed its lock, since the log was read.
    else await opened.#load(store, loaded);
    return opened;
  }

  /**
   * Saves the changes that `add`, `restore` and `merge` made outside a run. Await it before you change the
   * context again, or the change throws `context_busy`.
   */
  save(): Promise<void> {
    return this.#saving.add(() => this.#save());
  }

  /** Takes the records from position `from` on, and gives the log's length. */
  async #load(store: StoreLink, from: number): Promise<number> {
    try {
      const records = await store.load();
      this.#held.use((context) => {
        for (const record of records.slice(from)) context.loadRecord(record);
      });
      return records.length;
    } catch (error) {
      // Nobody gets this context, and a finalizer may be long in coming.
      this.#held.dispose();
      throw error;
    }
  }

  #save(): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!this.#store)
        throw new AgentError("invalid_input", "this context has no store: use AgentContext.open");
      const table = new Table();
      const { spec, unlock } = this.#store.connect();
      const store = encode(spec, "internal", table);
      const started = this.#held.use((context, instance) => ({
        instance,
        run: instance.CoreRun.save(context, table, store),
      }));
      function onError(error: AgentError): void {
        unlock();
        reject(error);
      }
      launch({
        ...started,
        environment: { table },
        subscribers: this.$subscribers(),
        onResult: () => resolve(),
        onError,
      });
    });
  }

  /** @internal */
  static $holding(held: HeldContext, store?: StoreLink): AgentContext {
    const context = new AgentContext();
    context.#held = held;
    context.#store = store;
    return context;
  }

  /** @internal The store's lock has shown that the unfinished run is live elsewhere. */
  $markRunning(): void {
    this.#runningAt = this.#held.use((context) => context.head());
  }

  /** Frees the context's memory now instead of at garbage collection. You can also use `using`. */
  [DISPOSE](): void {
    this.#held.dispose();
  }

  /** @internal */
  $held(): HeldContext {
    return this.#held;
  }

  /** @internal */
  $subscribers(): Subscribers {
    this.#subscribers ??= new Subscribers(this.#held);
    return this.#subscribers;
  }

  /** @internal */
  $store(): StoreLink | undefined {
    return this.#store;
  }
}

function snapshotOf(held: HeldContext): ContextSnapshot {
  const snapshot = Object.freeze({
    id: held.use((context) => context.head()),
    get messages() {
      return readMessages(held);
    },
  });
  snapshots.set(snapshot, held);
  return snapshot;
}

function readMessages(held: HeldContext): Message[] {
  return JSON.parse(held.use((context) => context.messages()));
}
