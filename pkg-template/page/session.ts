// One conversation in this page. It performs the actions of all its chats in turn, and publishes its state.

import type { AgentContext } from "../context.js";
import { AgentError } from "../errors.js";
import type { Store } from "../types/store.js";
import { ContextHolder } from "./context-holder.js";
import { Frames } from "./frames.js";
import { userChatMessage } from "./messages.js";
import { Outbox } from "./outbox.js";
import type { Outgoing } from "./plans.js";
import type { Recorded } from "./recorded.js";
import { RecordedReader } from "./recorded-reader.js";
import { SharedLog } from "./shared-log.js";
import { emptyState, StateBuilder } from "./state.js";
import { callListener, type Task } from "./task.js";
import type { ChatState } from "./types.js";

interface QueuedTask {
  task: Task;
  /** Set for a message that was sent during a run. It must not cancel calls that its user had not seen yet. */
  waitsForAnswers: boolean;
  onEnd(): void;
}

export class Session {
  /** The state before anything is loaded, which is also the one that a server renders. */
  readonly initialState: ChatState;
  readonly outbox = new Outbox();
  readonly #id: string;
  readonly #log: SharedLog | undefined;
  readonly #holder: ContextHolder;
  readonly #builder: StateBuilder;
  readonly #reader = new RecordedReader();
  readonly #frames = new Frames(() => this.#publish());
  /** Each is wrapped, so that a function can subscribe twice. */
  readonly #subscriptions = new Set<{ listener(): void }>();
  readonly #queue: QueuedTask[] = [];
  #current: { task: Task; ended: Promise<void> } | undefined;
  #error: AgentError | undefined;
  #loadError: AgentError | undefined;
  #stopWatching: (() => void) | undefined;
  #isCatchingUp = false;
  #hasHint = false;

  constructor(store: Store | undefined, id: string) {
    this.#id = id;
    this.#log = store === undefined ? undefined : new SharedLog(store, id);
    this.#holder = new ContextHolder(this.#log);
    this.initialState = emptyState(store ? "loading" : "idle");
    this.#builder = new StateBuilder(this.initialState);
  }

  get state(): ChatState {
    return this.#builder.state;
  }

  fork(): AgentContext | undefined {
    return this.#holder.context?.fork();
  }

  subscribe(listener: () => void): () => void {
    const subscription = { listener };
    this.#subscriptions.add(subscription);
    if (this.#log && !this.#stopWatching) {
      this.#watch();
      this.#catchUp();
    }
    return () => {
      this.#subscriptions.delete(subscription);
      // Nothing is freed before the frame, by when React's StrictMode has subscribed again.
      if (this.#log) this.#frames.request();
    };
  }

  /** Resolves once the state shows the task's end. */
  async enqueue(task: Task): Promise<boolean> {
    const { message, answers } = task.action;
    // The second click of a double click.
    if (answers !== undefined && this.#answered().includes(answers)) return false;
    this.#error = undefined;
    const waitsForAnswers = message !== undefined && this.#current !== undefined;
    // This message closes the pending calls anyway, and the earlier ones must keep their place before it.
    if (message && !waitsForAnswers) for (const queued of this.#queue) queued.waitsForAnswers = false;
    await new Promise<void>((onEnd) => {
      this.#queue.push({ task, waitsForAnswers, onEnd });
      this.#startNext();
    });
    await this.#frames.request();
    return task.hasEffect;
  }

  /** Gives whether a run took the message. */
  steer(message: Outgoing): boolean {
    if (!this.#current?.task.steer(message)) return false;
    this.outbox.addSteered(message);
    this.#frames.request();
    return true;
  }

  /** Stops the run of this page, and drops the runs that were to follow it. */
  abort(): void {
    this.#current?.task.abort();
    for (const queued of this.#queue.splice(0)) {
      if (queued.task.action.isMove) this.#queue.push(queued);
      else this.#end(queued);
    }
  }

  async stop(): Promise<void> {
    const asked = this.#reader.recorded.messages.filter(({ role }) => role === "user").at(-1);
    if (this.#isRunningElsewhere() && asked) this.#log?.askToStop(asked.id);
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
    if (this.#current || this.#queue.length === 0) return;
    const isPaused = this.#read().pending.length > 0;
    const index = this.#queue.findIndex(({ waitsForAnswers }) => !(waitsForAnswers && isPaused));
    const [next] = index < 0 ? [] : this.#queue.splice(index, 1);
    if (!next) return;
    this.#watch();
    const ended = this.#perform(next.task).then(() => {
      this.#current = undefined;
      this.#end(next);
      this.#startNext();
      if (this.#hasHint) this.#catchUp();
    });
    this.#current = { task: next.task, ended };
  }

  #end({ task, onEnd }: QueuedTask): void {
    const { message } = task.action;
    if (message && !task.hasEffect) this.outbox.addUnsent(message);
    onEnd();
  }

  async #perform(task: Task): Promise<void> {
    try {
      const context = await this.#holder.refresh();
      this.#loadError = undefined;
      await task.perform(context, this.#id, () => this.#frames.request());
    } catch (error) {
      this.#error = toAgentError(error);
      // Another tab got ahead, or the core has crashed and taken the context with it.
      const isStale = this.#error.code === "context_busy" || this.#error.code === "internal";
      if (isStale) await this.#holder.refresh(true).catch(() => {});
    }
  }

  #watch(): void {
    this.#stopWatching ??= this.#log?.watch({
      onHint: () => this.#catchUp(),
      onStop: (messageId) => {
        if (this.#read().messages.some(({ id }) => id === messageId)) this.abort();
      },
      isFollowingRun: () => this.#isRunningElsewhere(),
    });
  }

  #isRunningElsewhere(): boolean {
    const { isUnfinished, isInterrupted } = this.#reader.recorded;
    return !this.#current && isUnfinished && !isInterrupted;
  }

  /** A hint that comes during a task or a look is kept for afterwards. */
  async #catchUp(): Promise<void> {
    this.#hasHint = true;
    if (this.#current || this.#isCatchingUp || !this.#stopWatching) return;
    this.#hasHint = false;
    this.#isCatchingUp = true;
    const [context, loadError] = [this.#holder.context, this.#loadError];
    try {
      await this.#holder.refresh();
      this.#loadError = undefined;
    } catch (error) {
      this.#loadError ??= toAgentError(error);
    }
    this.#isCatchingUp = false;
    if (this.#holder.context !== context || this.#loadError !== loadError) this.#startNext();
    if (this.#hasHint) this.#catchUp();
  }

  #read(): Recorded {
    const [context, before] = [this.#holder.context, this.#reader.recorded];
    try {
      if (context) this.#reader.read(context, this.#current?.task, this.outbox.hasSteered);
    } catch (error) {
      this.#loadError ??= toAgentError(error);
    }
    this.outbox.noteRecorded(before.messages, this.#reader.recorded.messages);
    return this.#reader.recorded;
  }

  #answered(): (string | undefined)[] {
    return [this.#current, ...this.#queue].map((entry) => entry?.task.action.answers);
  }

  #publish(): void {
    const recorded = this.#read();
    const task = this.#current?.task;
    if (!task && !recorded.isUnfinished && recorded.pending.length === 0) this.outbox.giveUpSteered();
    const sending = task?.unrecorded(recorded.head);
    const queued = this.#queue.flatMap(({ task }) => task.action.message ?? []);
    const error = this.#error ?? this.#loadError;
    const hasChanged = this.#builder.update({
      recorded,
      isLoading: this.#log !== undefined && !recorded.context && !error,
      live: task?.action.isMove ? undefined : task?.live,
      outgoing: [
        ...(sending ? [userChatMessage(sending.id, sending.content)] : []),
        ...this.outbox.show(queued),
      ],
      answered: this.#answered(),
      error,
    });
    for (const subscription of hasChanged ? [...this.#subscriptions] : []) {
      if (this.#subscriptions.has(subscription)) callListener(subscription.listener);
    }
    if (this.#subscriptions.size === 0 && !this.#current) this.#release();
  }

  #release(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
    this.#holder.free();
  }
}

/** Only the caller's own functions, such as `getDeps`, throw anything else. */
function toAgentError(cause: unknown): AgentError {
  if (cause instanceof AgentError) return cause;
  return new AgentError("invalid_config", cause instanceof Error ? cause.message : String(cause), { cause });
}
