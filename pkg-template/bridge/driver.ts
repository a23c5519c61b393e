// Polls one run, and does what it asks: calls, fetches and a timer.
//
// All of that starts from this run's own async loop. So the caller's code keeps the AsyncLocalStorage value
// and the workerd request in which the run began, and never runs on top of the Wasm stack.

import type { AgentError } from "../errors.js";
import { type Core, enter, isAlive } from "./core.js";
import { send } from "./fetch.js";
import type { Handler, RunEnvironment, StreamHandler } from "./handler.js";
import { encodeThrown } from "./thrown.js";

export type CoreRun = ReturnType<Core["CoreRun"]["start"]>;

interface Task {
  controller: AbortController;
  /** Whether the core has let go of it. Nothing may be delivered after that. */
  released: boolean;
  ended: boolean;
  isRequest?: true;
  /** Settles the core's promise, which frees the closures that wait on it. */
  settle?: (value?: unknown) => void;
  /** Stops a source that may not heed the signal. */
  stop?: (reason: unknown) => Promise<unknown>;
  /** What to do once the core has heard of the result. */
  follow?: () => void;
}

export interface Listener {
  /** Takes a batch of events, and tells whether the run has ended. */
  receive(events: string): boolean;
  fail(error: AgentError): void;
}

/** `setTimeout` takes a longer delay for none at all. */
const LONGEST_DELAY = 2 ** 31 - 1;
/** How soon a waiting run learns of a trap in another. Runs may not wake each other, so each must look. */
const TRAP_CHECK_MS = 1000;
/** The most of a chunk that enters Wasm memory at once, so that limits apply before it is all there. */
const LARGEST_FEED = 1 << 20;
/** An adapter's chunk is cut here, well past the size at which the core refuses it. */
const LONGEST_VALUE = 20 << 20;
/** Stands for an exception, which is costly to make. Most timers find that what they guarded has ended. */
const TIMED_OUT = Symbol();
/** The real ones, so that a test's fake clock does not have to play a timer for each second. */
const { setInterval, clearInterval } = globalThis;
const encoder = new TextEncoder();

export class Driver {
  readonly #instance: Core;
  readonly #environment: RunEnvironment;
  readonly #listener: Listener;
  readonly #tasks = new Map<number, Task>();
  #run: CoreRun | undefined;
  /** What the last polls asked for, to be done by the loop. */
  #chores: (() => void)[] = [];
  /** Whether the loop must poll before it does them. Many results that come together share that poll. */
  #isDue = false;
  #wake = () => {};
  #timer: ReturnType<typeof setTimeout> | undefined;
  #now = 0;
  /** Why the tasks that the current poll drops are cancelled. */
  #reason: unknown;

  constructor(instance: Core, run: CoreRun, environment: RunEnvironment, listener: Listener) {
    this.#instance = instance;
    this.#run = run;
    this.#environment = environment;
    this.#listener = listener;
  }

  async drive(): Promise<void> {
    this.#poll();
    // The caller gets its `Run` before any hook or tool is called.
    await undefined;
    const watch = setInterval(() => isAlive(this.#instance) || this.#pollSoon(), TRAP_CHECK_MS);
    // In Node, this alone must not keep a process from ending.
    watch.unref?.();
    for (;;) {
      const woken = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      while (this.#chores.length > 0) {
        for (const chore of this.#chores.splice(0)) chore();
      }
      if (!this.#run) break;
      await woken;
      if (this.#isDue) this.#poll();
    }
    clearInterval(watch);
    clearTimeout(this.#timer);
  }

  /** The context is free again when this returns. */
  abort(reason: unknown): void {
    this.#advance((run) => run.abort());
    this.#poll(reason);
  }

  steer(input: string): boolean {
    const run = this.#run;
    return run !== undefined && isAlive(this.#instance) && enter(this.#instance, () => run.steer(input));
  }

  // The next five are called by the core.

  call(id: number, handler: number, input: string): Promise<unknown> {
    return this.#promise(id, async (task) => {
      const reply = await this.#invoke<Handler<unknown>>(handler, input, task);
      task.ended = true;
      return reply;
    });
  }

  fetch(id: number, request: string, body: Uint8Array<ArrayBuffer>): Promise<unknown> {
    return this.#promise(id, async (task) => {
      task.isRequest = true;
      const response = await send(JSON.parse(request), body, this.#environment.table, task.controller.signal);
      const reader = response.body?.getReader();
      task.stop = async (reason) => reader?.cancel(reason);
      if (task.released) stop(task);
      else task.follow = () => this.#pump(id, task, () => reader?.read(), LARGEST_FEED);
      return response;
    });
  }

  stream(id: number, handler: number, input: string): void {
    this.#start(id, (task) => {
      const chunks = this.#invoke<StreamHandler<unknown>>(handler, input, task)[Symbol.asyncIterator]();
      task.stop = async () => chunks.return?.();
      async function read() {
        const { done, value } = await chunks.next();
        return { value: done ? undefined : encoder.encode(value.slice(0, LONGEST_VALUE)) };
      }
      // Each chunk is one JSON value, so it is never split.
      this.#pump(id, task, read, Infinity);
    });
  }

  release(id: number): void {
    const task = this.#tasks.get(id);
    if (!task) return;
    this.#tasks.delete(id);
    task.released = true;
    if (task.ended) return;
    const reason =
      this.#reason === TIMED_OUT ? new DOMException("A time-out passed.", "TimeoutError") : this.#reason;
    this.#later(() => {
      task.controller.abort(reason);
      stop(task);
      if (isAlive(this.#instance)) task.settle?.();
    });
  }

  wakeAt(time: number): void {
    this.#later(() => {
      clearTimeout(this.#timer);
      const delay = Math.min(Math.max(time - this.#clock(), 0), LONGEST_DELAY);
      this.#timer = setTimeout(() => {
        if (delay === LONGEST_DELAY) return this.wakeAt(time);
        // A timer can fire a little early, and a faked one without the clock.
        this.#now = Math.max(this.#now, time);
        this.#poll(TIMED_OUT);
      }, delay);
    });
  }

  #invoke<Kind extends Handler<unknown> | StreamHandler<unknown>>(
    handler: number,
    input: string,
    task: Task,
  ) {
    const call = this.#environment.table[handler] as Kind;
    return call(JSON.parse(input), {
      ...this.#environment,
      signal: task.controller.signal,
      inputJson: input,
    }) as ReturnType<Kind>;
  }

  #start(id: number, begin: (task: Task) => void): Task {
    const task: Task = { controller: new AbortController(), released: false, ended: false };
    this.#tasks.set(id, task);
    this.#later(() => {
      if (!task.released) begin(task);
    });
    return task;
  }

  #promise(id: number, work: (task: Task) => Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const task = this.#start(id, async () => {
        try {
          const value = await work(task);
          if (isAlive(this.#instance)) resolve(value);
        } catch (thrown) {
          task.ended = true;
          if (isAlive(this.#instance)) reject(this.#encodeThrown(thrown, task));
        }
        // The core hears of it one microtask later. A wake-up before that could be spent on a poll that misses it.
        await undefined;
        this.#pollSoon();
        if (task.follow) this.#later(task.follow);
      });
      task.settle = resolve;
    });
  }

  /** Advances the run for each chunk itself, which spares a turn of the loop. */
  async #pump(
    id: number,
    task: Task,
    read: () => Promise<{ value?: Uint8Array }> | undefined,
    largest: number,
  ): Promise<void> {
    let failure: string | undefined;
    try {
      for (;;) {
        const chunk = (await read())?.value;
        if (!chunk || task.released) break;
        if (!ArrayBuffer.isView(chunk) || chunk.BYTES_PER_ELEMENT !== 1) {
          throw new TypeError("the response's body must be a stream of bytes");
        }
        // Its buffer may have been transferred, and then copying it would throw as if the core had trapped.
        if (chunk.length === 0) this.#feed(id, new Uint8Array());
        else if (chunk.length <= largest) this.#feed(id, chunk);
        else this.#feedInPieces(id, task, chunk);
        if (task.released) return;
      }
    } catch (thrown) {
      failure = this.#encodeThrown(thrown, task);
    }
    if (task.released) return;
    task.ended = true;
    this.#advance((run) => run.close(id, failure));
    this.#pollSoon();
  }

  #feedInPieces(id: number, task: Task, chunk: Uint8Array): void {
    for (let at = 0; at < chunk.length && !task.released; at += LARGEST_FEED) {
      this.#feed(id, chunk.subarray(at, at + LARGEST_FEED));
    }
  }

  #feed(id: number, chunk: Uint8Array): void {
    this.#advance((run) => run.feed(id, chunk, this.#clock()) ?? run.poll(this, this.#now));
  }

  #encodeThrown(thrown: unknown, { isRequest }: Task): string {
    return encodeThrown(thrown, this.#environment.table, isRequest ?? false);
  }

  #pollSoon(): void {
    this.#isDue = true;
    this.#wake();
  }

  #poll(reason?: unknown): void {
    this.#isDue = false;
    this.#reason = reason;
    this.#advance((run) => run.poll(this, this.#clock()));
    this.#reason = undefined;
  }

  // biome-ignore lint/suspicious/noConfusingVoidType: some of the core's methods give no events
  #advance(action: (run: CoreRun) => string | undefined | void): void {
    const run = this.#run;
    if (!run) return;
    try {
      const events = enter(this.#instance, () => action(run));
      if (!events || !this.#listener.receive(events)) return;
      run.free();
    } catch (error) {
      this.#reason = error;
      for (const id of this.#tasks.keys()) this.release(id);
      this.#listener.fail(error as AgentError);
    }
    this.#run = undefined;
    this.#wake();
  }

  #later(chore: () => void): void {
    this.#chores.push(chore);
    this.#wake();
  }

  #clock(): number {
    this.#now = Math.max(this.#now, performance.now());
    return this.#now;
  }
}

function stop(task: Task): void {
  // The source is given up on, so how it takes that is of no interest.
  task.stop?.(task.controller.signal.reason).catch(() => {});
}
