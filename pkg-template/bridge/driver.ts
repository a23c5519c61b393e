// Polls one run, and does what it asks: calls, fetches and a timer.
//
// All of that starts from this run's own async loop. So the caller's code keeps the AsyncLocalStorage value
// and the workerd request in which the run began, and never runs on top of the Wasm stack.

import type { AgentError } from "../errors.js";
import { LONGEST_DELAY } from "../pause.js";
import type { RunResources } from "../types/transport.js";
import { readBatch } from "./batch.js";
import { type Core, enter, isAlive } from "./core.js";
import { sendRequest } from "./fetch.js";
import type { Handler, RunEnvironment, StreamHandler } from "./handler.js";
import { ARE_REQUESTS_ISOLATED } from "./isolation.js";
import type { Table } from "./table.js";
import { encodeThrown } from "./thrown.js";

export type CoreRun = ReturnType<Core["CoreRun"]["start"]>;

interface Task {
  id: number;
  controller: AbortController;
  /** Whether the core has let go of it. Nothing may be delivered after that, since its id may be another's. */
  isReleased: boolean;
  hasEnded: boolean;
  isRequest?: true;
  /** Stops a source that may not heed the signal. */
  stop?: (reason: unknown) => Promise<unknown>;
}

export interface Listener {
  /** Takes each poll's batch of events, which may be empty, and tells whether the run has ended. */
  receive(events: string): boolean;
  /** The core has ended and freed the context, but the last batch waits for the run's resources to close. */
  beginClosing(): void;
  fail(error: AgentError): void;
}

/** How soon a waiting run learns of what another did: a trap, or a freed slot that it was not woken for. */
const CHECK_MS = 1000;
/** The most of a chunk that enters Wasm memory at once, so that limits apply before it is all there. */
const LARGEST_PIECE = 1 << 20;
/** An adapter's chunk is cut here, well past the size at which the core refuses it. */
const LONGEST_VALUE = 20 << 20;
/** Stands for an exception, which is costly to make. Most timers find that what they guarded has ended. */
const TIMED_OUT = Symbol();
/** The real ones, so that a test's fake clock does not have to play a timer for each second. */
const { setInterval, clearInterval } = globalThis;
const encoder = new TextEncoder();

/** The live runs by number, so that one which frees a model's slot can wake the next. Empty if requests are isolated. */
const drivers = new Map<number, Driver>();
let lastNumber = 0;

export class Driver {
  readonly #instance: Core;
  readonly #environment: RunEnvironment;
  readonly #listener: Listener;
  readonly #tasks = new Map<number, Task>();
  readonly #resources: RunResources = new Map();
  /** Tells the listener of the end, if that has to wait for the resources to close. */
  #reportEnd: (() => void) | undefined;
  #run: CoreRun | undefined;
  /** What the last polls asked for, to be done by the loop. */
  #actions: (() => void)[] = [];
  #wakeLoop = () => {};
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
    lastNumber = (lastNumber % (2 ** 32 - 1)) + 1;
    const number = lastNumber;
    if (!ARE_REQUESTS_ISOLATED) drivers.set(number, this);
    this.#poll(ARE_REQUESTS_ISOLATED ? undefined : (run) => run.setNumber(number));
    // The caller gets its `Run` before any hook or tool is called.
    await undefined;
    const check = setInterval(() => this.#pollIfWoken(), CHECK_MS);
    // In Node, this alone must not keep a process from ending.
    check.unref?.();
    for (;;) {
      while (this.#actions.length > 0) {
        for (const action of this.#actions.splice(0)) action();
      }
      if (!this.#run) break;
      await new Promise<void>((resolve) => {
        this.#wakeLoop = resolve;
      });
    }
    drivers.delete(number);
    clearInterval(check);
    clearTimeout(this.#timer);
    // A Worker may end as soon as it has the result, and what it has not sent by then is lost.
    await Promise.allSettled(Array.from(this.#resources.values(), (resource) => resource.close()));
    this.#resources.clear();
    this.#reportEnd?.();
  }

  /** Unless it has a store, the context is free again when this returns. */
  abort(reason: unknown): void {
    this.#poll((run) => run.abort(), reason);
  }

  steer(input: string): boolean {
    const run = this.#run;
    return run !== undefined && isAlive(this.#instance) && enter(this.#instance, () => run.steer(input));
  }

  // The next seven are called by the core.

  table(): Table {
    return this.#environment.table;
  }

  call(id: number, key: number, index: number, input: string): void {
    this.#start(id, (task) => this.#invoke<Handler<unknown>>(key, index, input, task));
  }

  fetch(id: number, request: string, body: Uint8Array<ArrayBuffer>): void {
    this.#start(id, (task) => {
      task.isRequest = true;
      const response = sendRequest(
        JSON.parse(request),
        body,
        this.table(),
        task.controller.signal,
        this.#resources,
      );
      return this.#receiveResponse(task, response);
    });
  }

  stream(id: number, key: number, index: number, input: string): void {
    this.#start(id, async (task) => {
      const values = this.#invoke<StreamHandler<unknown>>(key, index, input, task)[Symbol.asyncIterator]();
      task.stop = async () => values.return?.();
      for (let next = await values.next(); !next.done && !task.isReleased; next = await values.next()) {
        this.#receive(task, encoder.encode(next.value.slice(0, LONGEST_VALUE)));
        if (task.isReleased) break;
      }
      return "";
    });
  }

  release(id: number): void {
    const task = this.#tasks.get(id);
    if (!task) return;
    this.#tasks.delete(id);
    task.isReleased = true;
    if (task.hasEnded) return;
    const reason =
      this.#reason === TIMED_OUT ? new DOMException("A time-out passed.", "TimeoutError") : this.#reason;
    this.#later(() => {
      task.controller.abort(reason);
      stop(task);
    });
  }

  wakeRun(number: number): void {
    const other = drivers.get(number);
    if (other) other.#later(() => other.#poll());
  }

  wakeAt(time: number): void {
    this.#later(() => {
      clearTimeout(this.#timer);
      const delay = Math.min(Math.max(time - this.#clock(), 0), LONGEST_DELAY);
      this.#timer = setTimeout(() => {
        if (delay === LONGEST_DELAY) return this.wakeAt(time);
        // A timer can fire a little early, and a faked one without the clock.
        this.#now = Math.max(this.#now, time);
        this.#poll(undefined, TIMED_OUT);
      }, delay);
    });
  }

  #invoke<Kind extends Handler<unknown> | StreamHandler<unknown>>(
    key: number,
    index: number,
    input: string,
    task: Task,
  ) {
    const handler = this.table().get(index, key) as Kind;
    const send = (json: string) => {
      if (!task.isReleased && !task.hasEnded) this.#receive(task, encoder.encode(json));
    };
    const environment = { ...this.#environment, signal: task.controller.signal, inputJson: input, send };
    return handler(JSON.parse(input), environment) as ReturnType<Kind>;
  }

  #start(id: number, work: (task: Task) => string | Promise<string>): void {
    const task: Task = { id, controller: new AbortController(), isReleased: false, hasEnded: false };
    this.#tasks.set(id, task);
    this.#later(() => {
      if (!task.isReleased) this.#complete(task, work);
    });
  }

  async #complete(task: Task, work: (task: Task) => string | Promise<string>): Promise<void> {
    let deliver: (run: CoreRun) => void;
    try {
      const reply = await work(task);
      deliver = (run) => run.resolve(task.id, reply);
    } catch (thrown) {
      if (task.isReleased) return;
      const json = encodeThrown(thrown, this.table(), task.isRequest ?? false);
      deliver = (run) => run.reject(task.id, json);
    }
    if (task.isReleased) return;
    task.hasEnded = true;
    this.#poll(deliver);
  }

  async #receiveResponse(task: Task, sending: Promise<Response>): Promise<string> {
    const { status, headers, body } = await sending;
    const reader = body?.getReader();
    task.stop = async (reason) => reader?.cancel(reason);
    if (task.isReleased) stop(task);
    else this.#poll((run) => run.receiveHead(task.id, status, headers));

    while (reader && !task.isReleased) {
      const { value: chunk } = await reader.read();
      if (!chunk || task.isReleased) break;
      if (!ArrayBuffer.isView(chunk) || chunk.BYTES_PER_ELEMENT !== 1) {
        throw new TypeError("the response's body must be a stream of bytes");
      }
      // Its buffer may have been transferred, and then copying it would throw as if the core had trapped.
      if (chunk.length === 0) this.#receive(task, new Uint8Array());
      else if (chunk.length <= LARGEST_PIECE) this.#receive(task, chunk);
      else this.#receiveInPieces(task, chunk);
    }
    return "";
  }

  #receiveInPieces(task: Task, chunk: Uint8Array): void {
    for (let at = 0; at < chunk.length && !task.isReleased; at += LARGEST_PIECE) {
      this.#receive(task, chunk.subarray(at, at + LARGEST_PIECE));
    }
  }

  /** The core decodes the chunk at once. The poll then only collects its events, unless the reply has ended. */
  #receive(task: Task, chunk: Uint8Array): void {
    this.#advance((run) => {
      run.receiveChunk(task.id, chunk, this.#clock());
      return run.poll(this, this.#now);
    });
  }

  /** `deliver` passes in what has come. */
  #poll(deliver?: (run: CoreRun) => void, reason?: unknown): void {
    this.#reason = reason;
    this.#advance((run) => {
      deliver?.(run);
      return run.poll(this, this.#clock());
    });
    this.#reason = undefined;
  }

  #pollIfWoken(): void {
    this.#advance((run) => (run.isWoken() ? run.poll(this, this.#clock()) : ""));
  }

  /** Every call that can give events passes through here. */
  #advance(action: (run: CoreRun) => string): void {
    const run = this.#run;
    if (!run) return;
    try {
      const events = enter(this.#instance, () => action(run));
      if (this.#resources.size > 0 && isLastBatch(events)) {
        this.#listener.beginClosing();
        this.#reportEnd = () => this.#reportLast(events);
      } else if (!this.#listener.receive(events)) return;
      run.free();
    } catch (error) {
      this.#reason = error;
      for (const id of this.#tasks.keys()) this.release(id);
      const fail = () => this.#listener.fail(error as AgentError);
      if (this.#resources.size > 0) this.#reportEnd = fail;
      else fail();
    }
    this.#run = undefined;
    this.#wakeLoop();
  }

  #reportLast(events: string): void {
    try {
      this.#listener.receive(events);
    } catch (error) {
      this.#listener.fail(error as AgentError);
    }
  }

  #later(action: () => void): void {
    this.#actions.push(action);
    this.#wakeLoop();
  }

  #clock(): number {
    this.#now = Math.max(this.#now, performance.now());
    return this.#now;
  }
}

function isLastBatch(events: string): boolean {
  return events !== "" && readBatch(events).some(({ type }) => type === "done" || type === "error");
}

function stop(task: Task): void {
  // The source is given up on, so how it takes that is of no interest.
  task.stop?.(task.controller.signal.reason).catch(() => {});
}
