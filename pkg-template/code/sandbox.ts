// One instance of QuickJS. A script in it sees only what it is given here: its tools, its clock and `console`.

import type { JSValueHandle, QuickJS } from "quickjs-wasi";
import { createInterpreter } from "./interpreter.js";
import { PRELUDE, SCRIPT_FILE } from "./prelude.js";
import { lineOf, type Thrown } from "./report.js";
import { possibleBodies } from "./source.js";

/** What the sandbox tells its owner, while one of its methods runs. */
export interface SandboxListener {
  /** Returns whether to stop. The sandbox is then dead, and its method throws. */
  onTick(): boolean;
  /** Returns whether its memory may grow. If not, the sandbox is dead too. */
  onGrowth(bytes: number): boolean;
  onCall(name: string, json: string): void;
  onLog(read: () => string): void;
  onValue(json: string): void;
  onError(thrown: Thrown): void;
  onUncaught(thrown: Thrown): void;
}

const PAGE_BYTES = 65_536;

export class Sandbox {
  /** What the script's clock shows, in milliseconds. */
  date = 0;
  readonly #listener: SandboxListener;
  /** The rejections that nothing has caught yet. Each promise is held, so that no other gets its identity. */
  readonly #uncaught = new Map<number, { promise: JSValueHandle; reason: JSValueHandle }>();
  #vm!: QuickJS;
  #prelude!: JSValueHandle;

  private constructor(listener: SandboxListener) {
    this.#listener = listener;
  }

  static async create(toolNames: string[], seed: number, listener: SandboxListener): Promise<Sandbox> {
    const sandbox = new Sandbox(listener);
    // QuickJS seeds `Math.random` from the microseconds that its clock shows at the start.
    let readClock = () => BigInt(seed) * 1000n;
    let onTick = () => false;
    let mayGrow = (_pages: number) => true;
    sandbox.#vm = await createInterpreter({
      // A script may be resumed in another time zone.
      timezoneOffset: 0,
      interruptHandler: () => onTick(),
      onUnhandledRejection: (promise, reason, isHandled) =>
        sandbox.#noteRejection(promise, reason, isHandled),
      wasi: (memory) => ({
        clock_time_get(_clock: number, _precision: bigint, address: number) {
          new DataView(memory.buffer).setBigUint64(address, readClock(), true);
          return 0;
        },
        may_grow: (pages: number) => Number(mayGrow(pages)),
      }),
    });
    sandbox.#runPrelude(toolNames);
    readClock = () => BigInt(sandbox.date) * 1_000_000n;
    // What the interpreter needs for itself does not count.
    onTick = () => listener.onTick();
    mayGrow = (pages) => listener.onGrowth(pages * PAGE_BYTES);
    return sandbox;
  }

  /** Runs the script up to its first `await`. */
  start(code: string): void {
    let furthest: Thrown | undefined;
    for (const body of possibleBodies(code, (part) => !("stack" in this.#compile(part)))) {
      const compiled = this.#compile(body);
      if (!("stack" in compiled)) {
        this.#callPrelude("start", compiled);
        return;
      }
      // A form that was not meant fails early, so the error that is furthest down is the real one.
      if (!furthest || lineOf(compiled) >= lineOf(furthest)) furthest = compiled;
    }
    if (furthest) this.#listener.onError(furthest);
  }

  answer(call: number, json: string, isError: boolean): void {
    const vm = this.#vm;
    this.#callPrelude("answer", vm.newNumber(call), vm.newString(json), isError ? vm.true : vm.false);
  }

  /** Runs what one settled promise has queued. Returns whether there was any. */
  runJob(): boolean {
    return this.#vm.executePendingJob();
  }

  reportUncaught(): void {
    for (const { reason } of [...this.#uncaught.values()]) this.#callPrelude("reportUncaught", reason.dup());
  }

  dispose(): void {
    this.#vm.dispose();
  }

  #runPrelude(toolNames: string[]): void {
    const [vm, listener] = [this.#vm, this.#listener];
    this.#prelude = vm.callFunction(
      vm.evalCode(PRELUDE, "prelude"),
      vm.undefined,
      vm.newString(JSON.stringify(toolNames)),
      this.#receiver("call", (name, json) => listener.onCall(String(name), String(json))),
      this.#receiver("log", (text) => listener.onLog(() => String(text))),
      this.#receiver("value", (json) => listener.onValue(String(json))),
      this.#receiver("error", (...texts) => listener.onError(toThrown(texts))),
      this.#receiver("uncaught", (...texts) => listener.onUncaught(toThrown(texts))),
    );
  }

  /** A function through which the prelude sends texts. */
  #receiver(name: string, receive: (...texts: JSValueHandle[]) => void): JSValueHandle {
    return this.#vm.newFunction(name, (...texts) => {
      try {
        receive(...texts);
      } catch (error) {
        // Thrown into the script, it would show the host's stack there.
        this.#listener.onError({ text: String(error), stack: "" });
      }
      return this.#vm.undefined;
    });
  }

  /** Frees `args`. */
  #callPrelude(name: string, ...args: JSValueHandle[]): void {
    const method = this.#prelude.getProp(name);
    const result = this.#vm.callFunction(method, this.#vm.undefined, ...args);
    for (const handle of [method, result, ...args]) handle.dispose();
  }

  #compile(body: string): JSValueHandle | Thrown {
    try {
      return this.#vm.evalCode(`(async function () {${body}\n})`, SCRIPT_FILE);
    } catch (error) {
      const { name, message, stack = "" } = error as Error;
      if (name !== "SyntaxError") throw error;
      return { text: `${name}: ${message}`, stack };
    }
  }

  #noteRejection(promise: JSValueHandle, reason: JSValueHandle, isHandled: boolean): void {
    if (!isHandled) {
      this.#uncaught.set(promise.identity, { promise: promise.dup(), reason: reason.dup() });
      return;
    }
    const noted = this.#uncaught.get(promise.identity);
    noted?.promise.dispose();
    noted?.reason.dispose();
    this.#uncaught.delete(promise.identity);
  }
}

function toThrown([text, stack, tool]: JSValueHandle[]): Thrown {
  return { text: String(text), stack: String(stack), tool: String(tool) };
}
