// One conversation in this page. It performs the actions of all its chats in turn, and publishes its state.

import { callListener } from "../bridge/subscribers.js";
import type { AgentContext } from "../context.js";
import type { AgentError } from "../errors.js";
import type { Store } from "../types/store.js";
import { ContextHolder } from "./context-holder.js";
import { toAgentError } from "./failures.js";
import { Follower } from "./follower.js";
import { Frames } from "./frames.js";
import { Outbox } from "./outbox.js";
import type { Outgoing } from "./plans.js";
import { isSameHistory, type Recorded } from "./recorded.js";
import { RecordedReader } from "./recorded-reader.js";
import { SharedLog } from "./shared-log.js";
import { emptyState, StateBuilder } from "./state.js";
import type { Task } from "./task.js";
import { TaskQueue } from "./task-queue.js";
import type { ChatState } from "./types.js";

export class Session {
  /** The state before anything is loaded, which is also the one that a server renders. */
  readonly initialState: ChatState;
  readonly outbox = new Outbox();
  readonly #id: string;
  readonly #log: SharedLog | undefined;
  readonly #holder: ContextHolder;
  readonly #follower: Follower | undefined;
  readonly #builder: StateBuilder;
  readonly #reader = new RecordedReader();
  readonly #frames = new Frames(() => this.#publish());
  /** Each is wrapped, so that a function can subscribe twice. */
  readonly #subscriptions = new Set<{ listener(): void }>();
  readonly #queue = new TaskQueue();
  #current: Task | undefined;
  #error: AgentError | undefined;

  constructor(store: Store | undefined, id: string) {
    this.#id = id;
    this.#log = store && new SharedLog(store, id);
    this.#holder = new ContextHolder(this.#log);
    this.#follower = this.#log && this.#newFollower(this.#log);
    this.initialState = emptyState(store ? "loading" : "idle");
    this.#builder = new StateBuilder(this.initialState);
  }

  get state(): ChatState {
    return this.#builder.state;
  }

  fork(): AgentContext | undefined {
    return this.#holder.context?.fork();
  }

  /** Gives whether the conversation was changed elsewhere. A task has looked when it began. */
  async refresh(): Promise<boolean> {
    if (!this.#follower || this.#current) return false;
    const before = this.#read();
    await this.#follower.look();
    const after = this.#read();
    if (after === before) return false;
    await this.#frames.request();
    return before.context !== undefined && !isSameHistory(before, after);
  }

  subscribe(listener: () => void): () => void {
    const subscription = { listener };
    this.#subscriptions.add(subscription);
    this.#follower?.start();
    return () => {
      this.#subscriptions.delete(subscription);
      // Nothing is freed before the frame, by when React's StrictMode has subscribed again.
      if (this.#follower) this.#frames.request();
    };
  }

  /** Resolves once the state shows the task's end. */
  async enqueue(task: Task): Promise<boolean> {
    const { answers } = task.action;
    // The second click of a double click.
    if (answers !== undefined && this.#answered().includes(answers)) return false;
    this.#error = undefined;
    this.#queue.add(task, this.#current !== undefined);
    this.#startNext();
    await task.ended;
    await this.#frames.request();
    return task.hasEffect;
  }

  /** Takes a message out of the queue. Gives whether it was there. */
  withdraw(messageId: string): boolean {
    const [task] = this.#queue.takeAll(({ action }) => action.message?.id === messageId);
    task?.end();
    return task !== undefined;
  }

  /** Gives whether a run took the message. */
  steer(message: Outgoing): boolean {
    if (!this.#current?.steer(message)) return false;
    this.outbox.addSteered(message);
    this.#frames.request();
    return true;
  }

  /** Stops the run of this page, and drops the runs that were to follow it. */
  abort(): void {
    this.#current?.abort();
    for (const task of this.#queue.takeAll(({ action }) => !action.isMove)) this.#end(task);
  }

  async stop(): Promise<void> {
    const asked = this.#reader.recorded.messages.filter(({ role }) => role === "user").at(-1);
    if (asked && this.#isRunningElsewhere()) this.#log?.askToStop(asked.id);
    this.abort();
    await this.#current?.ended;
    await this.#frames.request();
  }

  /** For an action that was refused before it became a task. */
  async refuse(error: unknown): Promise<false> {
    this.#error = toAgentError(error);
    await this.#frames.request();
    return false;
  }

  #startNext(): void {
    this.#frames.request();
    if (this.#current || this.#queue.isEmpty) return;
    this.#current = this.#queue.takeNext(this.#read().pending.length > 0);
    if (this.#current) this.#perform(this.#current);
  }

  async #perform(task: Task): Promise<void> {
    // Other tabs may ask for a stop, even if this one has no listener.
    this.#follower?.start();
    try {
      await task.perform(await this.#holder.refresh(), this.#id, () => this.#frames.request());
    } catch (error) {
      await this.#recover(toAgentError(error));
    }
    this.#current = undefined;
    this.#end(task);
    this.#startNext();
    this.#follower?.lookIfDue();
  }

  async #recover(error: AgentError): Promise<void> {
    if (error.code === "context_busy" || error.code === "internal") {
      // The conversation was changed or deleted elsewhere, or the core has crashed. What was queued no longer fits.
      this.abort();
      await this.#holder.refresh(true).catch(() => {});
    }
    // Only now, so that no frame shows the error beside a message that is not yet marked as unsent.
    this.#error = error;
  }

  #end(task: Task): void {
    const { message } = task.action;
    if (message && !task.hasEffect) this.outbox.addUnsent(message);
    task.end();
  }

  #newFollower(log: SharedLog): Follower {
    return new Follower(log, this.#holder, {
      isBusy: () => this.#current !== undefined,
      isFollowingRun: () => this.#isRunningElsewhere(),
      onChange: () => {
        // A message that waited for an approval must not bring back a conversation that was deleted.
        if (!this.#current && this.#read().messages.length === 0) this.abort();
        this.#startNext();
      },
      onStop: (messageId) => {
        if (this.#read().messages.some(({ id }) => id === messageId)) this.abort();
      },
    });
  }

  #isRunningElsewhere(): boolean {
    const { isUnfinished, isInterrupted } = this.#reader.recorded;
    return !this.#current && isUnfinished && !isInterrupted;
  }

  #read(): Recorded {
    const [context, before] = [this.#holder.context, this.#reader.recorded];
    try {
      if (context) this.#reader.read(context, this.#current, this.outbox.hasSteered);
    } catch (error) {
      this.#error ??= toAgentError(error);
    }
    this.outbox.noteRecorded(before, this.#reader.recorded);
    return this.#reader.recorded;
  }

  #answered(): (string | undefined)[] {
    return [this.#current?.action.answers, ...this.#queue.pendingIds];
  }

  #publish(): void {
    const [recorded, task] = [this.#read(), this.#current];
    if (!task && !recorded.isUnfinished && recorded.pending.length === 0) this.outbox.giveUpSteered();
    const error = this.#error ?? this.#holder.error;
    const hasChanged = this.#builder.update({
      recorded,
      isLoading: this.#log !== undefined && !recorded.context && !error,
      live: task?.action.isMove ? undefined : task?.live,
      outgoing: this.outbox.show(task?.unrecorded(recorded.head), this.#queue.messages),
      answered: this.#answered(),
      error,
    });
    for (const subscription of hasChanged ? [...this.#subscriptions] : []) {
      if (this.#subscriptions.has(subscription)) callListener(subscription.listener, "chat");
    }
    if (this.#subscriptions.size === 0 && !this.#current) this.#follower?.stop();
  }
}
