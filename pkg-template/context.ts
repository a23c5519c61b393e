/// <reference lib="esnext.disposable" preserve="true" />

import { encode } from "./bridge/encode.js";
import { HeldContext } from "./bridge/held-context.js";
import { launch } from "./bridge/job.js";
import { StoreLink } from "./bridge/store.js";
import { Table } from "./bridge/table.js";
import { AgentError } from "./errors.js";
import type { Message, Usage } from "./types/messages.js";
import type { Pending } from "./types/pending.js";
import type { Store } from "./types/store.js";

/** A point in a context's history. It never changes. */
export interface ContextSnapshot {
  readonly id: string;
  /** A fresh copy at each reading. */
  readonly messages: Message[];
}

/** A message, a step with its results, or a fold, in the tree that `nodes` gives. */
export interface ContextNode {
  /** Restoring to a step brings its results. */
  id: string;
  /** A child's first node hangs from the step that called it. */
  parentId?: string;
  kind: "message" | "step" | "fold";
  messages: Message[];
  summary?: string;
  /** The id of the model that wrote a step. */
  model?: string;
  /** The name of the sub-agent or the workflow step that the node belongs to. */
  child?: string;
  /** Whether it is on the current branch. */
  onBranch: boolean;
  usage: Usage;
  /** In milliseconds since 1970. */
  startedAt: number;
  durationMs: number;
}

const snapshots = new WeakMap<ContextSnapshot, HeldContext>();

// Where a runtime lacks `Symbol.dispose`, compilers that lower `using` look for this one.
const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for("Symbol.dispose") as never);

/**
 * A conversation's history. It has one run at a time: during a run, reading works, and a write fails with
 * `context_busy`. All that goes in or comes out is copied.
 */
export class AgentContext {
  #held = new HeldContext();
  #store: StoreLink | undefined;
  /** The head at which the store's lock showed a live run elsewhere. */
  #runningAt: string | undefined;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(messages?: readonly Message[]) {
    if (messages === undefined) return;
    const json = encode(messages, "invalid_input");
    this.#held.use((context) => context.addAll(json));
  }

  /** What the model sees now. */
  get messages(): Message[] {
    return readMessages(this.#held);
  }

  /** Summed over this branch. */
  get usage(): Usage {
    return JSON.parse(this.#held.use((context) => context.usage()));
  }

  /** The union over `messages`. */
  get scopes(): string[] {
    return JSON.parse(this.#held.use((context) => context.scopes()));
  }

  /** The calls that wait for a decision or a result, in sub-agents and workflow steps too. */
  get pending(): Pending[] {
    return JSON.parse(this.#held.use((context) => context.pending()));
  }

  /** Whether the last run neither ended nor paused, and is not known to be running. `resume` continues it. */
  get interrupted(): boolean {
    return this.#held.use((context) => context.interrupted() && context.head() !== this.#runningAt);
  }

  /** Any message but a result closes the calls that still wait for one. */
  add(message: Message): void {
    const json = encode(message, "invalid_input");
    this.#held.use((context) => context.add(json));
  }

  /** Takes constant time. */
  snapshot(): ContextSnapshot {
    return snapshotOf(this.#held.fork());
  }

  /** Goes back or forth to a snapshot or a node, in constant time. The branch that is left is kept. */
  restore(to: ContextSnapshot | string): void {
    const id = typeof to === "string" ? to : to?.id;
    if (typeof id !== "string") throw new AgentError("invalid_input", "restore takes a snapshot or an id");
    this.#held.use((context) => context.restore(id));
  }

  /** The tip of every branch, oldest first. */
  branches(): ContextSnapshot[] {
    const tips: string[] = JSON.parse(this.#held.use((context) => context.tips()));
    return tips.map((id) => {
      const held = this.#held.fork();
      held.use((context) => context.restore(id));
      return snapshotOf(held);
    });
  }

  /** An independent copy of the whole tree, in constant time. It is not stored. */
  fork(): AgentContext {
    return AgentContext.#holding(this.#held.fork());
  }

  /** Appends what `other` has and this branch lacks. Repeated, it adds nothing. */
  merge(other: AgentContext | ContextSnapshot): void {
    const source = other instanceof AgentContext ? other.#held : snapshots.get(other);
    if (!source) throw new AgentError("invalid_input", "merge takes a context or a snapshot");
    const handle = source.use((context) => context);
    this.#held.use((context) => context.merge(handle));
  }

  /** The whole tree, oldest first. */
  nodes(): ContextNode[] {
    return JSON.parse(this.#held.use((context) => context.nodes()));
  }

  /** The originals behind a fold's id, or the call id of a shortened result or a sub-agent. */
  unfold(id: string): Message[] {
    const text = String(id);
    return JSON.parse(this.#held.use((context) => context.unfold(text)));
  }

  /** The whole tree, versioned. */
  toJSON(): unknown {
    return JSON.parse(new TextDecoder().decode(this.#held.use((context) => context.dump())));
  }

  /** Takes what `toJSON` gave, or its text. Throws `invalid_input` if that is damaged or of a newer version. */
  static fromJSON(json: unknown): AgentContext {
    // `trim` drops a byte order mark too.
    const text = typeof json === "string" ? json.trim() : encode(json, "invalid_input");
    return AgentContext.#holding(HeldContext.fromJson(new TextEncoder().encode(text)));
  }

  /** Loads the conversation, or starts it. Runs on it are durable. */
  static async open(store: Store, id: string): Promise<AgentContext> {
    return AgentContext.$open(new StoreLink(store, id));
  }

  /** @internal */
  static async $open(store: StoreLink): Promise<AgentContext> {
    const opened = new AgentContext();
    opened.#store = store;
    const loaded = await opened.#load(store, 0);
    if (!opened.interrupted) return opened;
    if (await store.isRunning()) opened.#runningAt = opened.#held.use((context) => context.head());
    // The run may have ended, and freed its lock, since the log was read.
    else await opened.#load(store, loaded);
    return opened;
  }

  /** Stores what `add`, `restore` and `merge` did outside a run. Until it settles, a write is `context_busy`. */
  save(): Promise<void> {
    const saved = this.#saving.then(() => this.#save());
    this.#saving = saved.catch(() => {});
    return saved;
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
      launch({ ...started, environment: { table }, onResult: () => resolve(), onError });
    });
  }

  static #holding(held: HeldContext): AgentContext {
    const context = new AgentContext();
    context.#held = held;
    return context;
  }

  /** Frees the memory now instead of at garbage collection. Never required. */
  [DISPOSE](): void {
    this.#held.dispose();
  }

  /** @internal */
  $held(): HeldContext {
    return this.#held;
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
