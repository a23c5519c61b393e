// One script from its start to its end: it takes turns with the core, within its limits.

import { pause } from "../pause.js";
import { describeExcess, type Limits } from "./limits.js";
import { CpuMeter } from "./meter.js";
import { Report, type Thrown } from "./report.js";
import { Sandbox, type SandboxListener } from "./sandbox.js";

/** As `Turn` in src/tool/script.rs. The first has no result. */
export interface Turn {
  date: number;
  isReplay: boolean;
  call?: number;
  json?: string;
  isError?: boolean;
}

interface TurnOutcome {
  calls: { name: string; args: string }[];
  /** The script's result, as the core stores a tool's. */
  end?: string;
}

interface ScriptOptions {
  code: string;
  seed: number;
  toolNames: string[];
  limits: Limits;
}

const NEVER_SETTLES =
  "The script waits for a promise that can never settle, since none of its tool calls is open.";

export class Script implements SandboxListener {
  readonly #options: ScriptOptions;
  readonly #meter: CpuMeter;
  readonly #report: Report;
  #sandbox: Sandbox | undefined;
  #newCalls: TurnOutcome["calls"] = [];
  #callCount = 0;
  #resultCount = 0;
  #grownBytes = 0;
  /** Of all arguments and results, which the history keeps in the host's memory. */
  #dataLength = 0;
  #value: string | undefined;
  /** Once it is set, the sandbox is stopped at its next tick, and nothing that it says until then counts. */
  #problem: string | undefined;

  constructor(options: ScriptOptions) {
    this.#options = options;
    this.#meter = new CpuMeter(options.limits.cpuMs);
    this.#report = new Report(options.code, options.toolNames, options.limits);
  }

  /** Runs the script until it can only wait. It throws only if the sandbox cannot be loaded, or on an abort. */
  async advance(turn: Turn, signal: AbortSignal): Promise<TurnOutcome> {
    const { seed, toolNames } = this.#options;
    this.#sandbox ??= await Sandbox.create(toolNames, seed, this);
    const sandbox = this.#sandbox;
    sandbox.date = Math.max(sandbox.date, turn.date);
    signal.throwIfAborted();

    this.#run(turn, () => this.#begin(turn, sandbox));
    let hasJobs = true;
    while (hasJobs && this.#problem === undefined) {
      if (this.#meter.takeBreak()) await pause(0);
      signal.throwIfAborted();
      this.#run(turn, () => {
        hasJobs = sandbox.runJob();
      });
    }
    return this.#outcome(turn, sandbox);
  }

  dispose(): void {
    this.#sandbox?.dispose();
    this.#sandbox = undefined;
  }

  onTick(): boolean {
    if (this.#meter.tick()) this.#exceed("cpuMs");
    return this.#problem !== undefined;
  }

  onGrowth(bytes: number): boolean {
    this.#grownBytes += bytes;
    if (this.#grownBytes > this.#memoryBytes()) this.#exceed("memoryMb");
    return this.#problem === undefined;
  }

  onCall(name: string, args: string): void {
    if (++this.#callCount > this.#options.limits.calls) this.#exceed("calls");
    this.#countData(args);
    if (this.#problem === undefined) this.#newCalls.push({ name, args });
  }

  onLog(read: () => string): void {
    if (this.#problem === undefined) this.#report.addLog(read);
  }

  onValue(json: string): void {
    this.#value = json;
  }

  onError(thrown: Thrown): void {
    this.#problem ??= this.#report.describe(thrown);
  }

  onUncaught(thrown: Thrown): void {
    this.onLog(() => `Uncaught in a promise: ${this.#report.describe(thrown)}`);
  }

  #begin({ call, json = "", isError = false }: Turn, sandbox: Sandbox): void {
    if (call === undefined) {
      sandbox.start(this.#options.code);
      return;
    }
    this.#resultCount++;
    this.#meter.countResult();
    this.#countData(json);
    if (this.#problem === undefined) sandbox.answer(call, json, isError);
  }

  #run({ isReplay }: Turn, work: () => void): void {
    try {
      if (isReplay) work();
      else this.#meter.time(work);
    } catch (error) {
      const { name, message, stack = "" } = error as Error;
      // QuickJS refuses the very largest sizes before it asks for the memory.
      if (name === "InternalError" && /out of memory|too long/.test(message)) this.#exceed("memoryMb");
      this.onError({ text: `${name}: ${message}`, stack });
    }
  }

  /** A script that has returned still waits for the calls that it did not await, and for what follows from them. */
  #outcome(turn: Turn, sandbox: Sandbox): TurnOutcome {
    const calls = this.#newCalls.splice(0);
    if (this.#problem === undefined && this.#resultCount < this.#callCount) return { calls };
    if (this.#problem === undefined) this.#run(turn, () => sandbox.reportUncaught());
    if (this.#problem === undefined && this.#value !== undefined) {
      return { calls: [], end: this.#report.success(this.#value) };
    }
    return { calls: [], end: this.#report.failure(this.#problem ?? NEVER_SETTLES) };
  }

  #countData(json: string): void {
    this.#dataLength += json.length;
    if (this.#dataLength > this.#memoryBytes()) this.#exceed("memoryMb");
  }

  #memoryBytes(): number {
    return this.#options.limits.memoryMb * 2 ** 20;
  }

  #exceed(limit: keyof Limits): void {
    this.#problem ??= describeExcess(limit, this.#options.limits);
  }
}
