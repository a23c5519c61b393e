// One instance of QuickJS. A script in it sees only what it is given here: its tools, its clock and `console`.

import type { JSValueHandle, QuickJS } from "quickjs-wasi";
import { createInterpreter } from "./interpreter.js";
import { PRELUDE, SCRIPT_FILE } from "./prelude.js";
import { lineOf, type Thrown } from "./report.js";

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
}

const PAGE_BYTES = 65_536;

export class Sandbox {
  /** What the script's clock shows, in milliseconds. */
  date = 0;
  readonly #listener: SandboxListener;
  /** The promises that were rejected with nothing to catch that, and their reasons. */
  readonly #uncaught = new Map<number, JSValueHandle[]>();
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

  /** Runs the first of `bodies` that compiles, up to its first `await`. */
  start(bodies: string[]): void {
    let furthest: Thrown | undefined;
    for (const body of bodies) {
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

  uncaught(): Thrown[] {
    const reasons = Array.from(this.#uncaught.values(), ([, reason]) => reason as JSValueHandle);
    return reasons.map((reason) => JSON.parse(this.#callPrelude("describe", reason)));
  }

  dispose(): void {
    this.#vm.dispose();
  }

  #runPrelude(toolNames: string[]): void {
    const [vm, listener] = [this.#vm, this.#listener];
    const host = (name: string, receive: (first: JSValueHandle, second: JSValueHandle) => void) =>
      vm.newFunction(name, (...args) => {
        receive(...(args as [JSValueHandle, JSValueHandle]));
        return vm.undefined;
      });
    this.#prelude = vm.callFunction(
      vm.evalCode(PRELUDE, "prelude"),
      vm.undefined,
      vm.newString(JSON.stringify(toolNames)),
      host("sendCall", (name, json) => listener.onCall(name.toString(), json.toString())),
      host("sendLog", (text) => listener.onLog(() => text.toString())),
      host("sendValue", (json) => listener.onValue(json.toString())),
      host("sendError", (json) => listener.onError(JSON.parse(json.toString()))),
    );
  }

  /** Frees `args`. */
  #callPrelude(name: string, ...args: JSValueHandle[]): string {
    const method = this.#prelude.getProp(name);
    const result = this.#vm.callFunction(method, this.#vm.undefined, ...args);
    const text = result.isString ? result.toString() : "";
    for (const handle of [method, result, ...args]) handle.dispose();
    return text;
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
    if (isHandled) {
      for (const handle of this.#uncaught.get(promise.identity) ?? []) handle.dispose();
      this.#uncaught.delete(promise.identity);
      return;
    }
    this.#uncaught.set(promise.identity, [promise.dup(), reason.dup()]);
  }
}
