import type { CoreEvent } from "./bridge/batch.js";
import type { Driver } from "./bridge/driver.js";
import { encode, isObject } from "./bridge/encode.js";
import { EventReviver, reviveResult } from "./bridge/events.js";
import { type Extensions, innermost, type RunTracer } from "./bridge/extensions.js";
import type { HeldContext } from "./bridge/held-context.js";
import { checkSignal, launch } from "./bridge/job.js";
import { encodeProgram } from "./bridge/options.js";
import { Table } from "./bridge/table.js";
import { AgentContext } from "./context.js";
import { AgentError } from "./errors.js";
import { EventQueue } from "./event-queue.js";
import type { AgentEvent, RunResult, WatchableRun } from "./types/events.js";
import type { Part } from "./types/messages.js";
import type { RunOptions } from "./types/options.js";
import { noUsage } from "./usage.js";
import { Watchers } from "./watchers.js";

/**
 * Is given the run's options, less those that never reach the core. `start` is the JSON member that the run starts
 * from: `input`, `value` or `resume`.
 */
type DescribeRun = (settings: object) => { program: object; settings: object; start: string };

/** Hands the core's events to the readers, and its last one to `result`. */
export class AgentRun implements WatchableRun {
  readonly result: Promise<RunResult>;
  readonly #table = new Table();
  readonly #events = new EventQueue();
  readonly #watchers = new Watchers(this.#table);
  #tracer: RunTracer | undefined;
  #settle!: { resolve(result: RunResult): void; reject(error: AgentError): void };
  #driver: Driver | undefined;
  #held: HeldContext | undefined;
  #unlock: (() => Promise<void>) | undefined;

  constructor(describe: DescribeRun, options: RunOptions | undefined) {
    this.result = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    // A caller that iterates gets the failure there, and need not read `result` too.
    this.result.catch(() => {});
    try {
      this.#start(describe, options ?? {});
    } catch (cause) {
      const error =
        cause instanceof AgentError ? cause : new AgentError("invalid_config", String(cause), { cause });
      this.#fail(error);
    }
  }

  watch(): AsyncIterable<AgentEvent> {
    return { [Symbol.asyncIterator]: () => this.#watchers.add() };
  }

  [Symbol.asyncIterator](): AsyncIterator<AgentEvent> {
    return this.#events.read(() => {
      this.abort();
      return this.result.catch(() => {});
    });
  }

  abort(reason?: unknown): void {
    this.#driver?.abort(reason);
  }

  steer(input: string | Part[]): boolean {
    return this.#driver?.steer(encode(input, "invalid_input")) ?? false;
  }

  /** @internal Takes each of the core's events but the last. */
  push(event: CoreEvent): void {
    if (this.#tracer) {
      this.#tracer.onEvent(event);
      if (innermost(event).type === "trace") return;
    }
    this.#watchers.push(event);
    this.#events.push(event);
  }

  #start(describe: DescribeRun, options: RunOptions): void {
    const {
      context = new AgentContext(),
      signal,
      deps,
      $tracer,
      $isStateless,
      $conversationId,
      ...rest
    } = checked(options);
    const conversationId = $conversationId === null ? undefined : ($conversationId ?? context.$store()?.id);
    this.#tracer = $tracer;
    const table = this.#table;
    const { program, settings, start } = describe(rest);
    const programJson = encodeProgram(program, settings, table);
    const store = context.$store()?.connect();
    this.#unlock = store?.unlock;
    const extras = {
      store: store?.spec,
      stateless: $isStateless,
      trace: $tracer && { content: $tracer.content },
    };
    const setup = `{${start},"with":${encode(extras, "internal", table)}}`;
    this.#events.reviver = new EventReviver(this.#table, context);
    const held = context.$held();
    this.#held = held;
    const started = held.use((handle, instance) => {
      const run = instance.CoreRun.start(handle, table, programJson, setup);
      this.#watchers.entries = { context, start: handle.length() };
      return { instance, run };
    });
    this.#driver = launch({
      ...started,
      environment: { deps, conversationId, context, table, tracer: $tracer },
      signal,
      events: this,
      subscribers: context.$subscribers(),
      onClosing: () => this.#watchers.markEnd(),
      onResult: (json) => {
        const result = reviveResult(json, context, this.#table);
        this.#end({ type: "done", result });
        this.#settle.resolve(result);
      },
      onError: (error) => this.#fail(error),
    });
  }

  #fail(error: AgentError): void {
    this.#unlock?.();
    // The core counts from the run's start on. Before that nothing was used, and after a trap the count is lost.
    if (!error.usage && error.code !== "internal") Object.assign(error, { usage: noUsage() });
    this.#end({ type: "error", content: error.message, error }, error);
    this.#settle.reject(error);
  }

  #end(last: CoreEvent, error?: AgentError): void {
    this.#watchers.end(last);
    this.#held?.parkIfUnseen();
    this.#events.push(last);
    this.#events.close(error);
  }
}

/** The options that never reach the core are checked here. */
function checked(options: RunOptions): RunOptions & Extensions {
  if (!isObject(options)) throw new AgentError("invalid_config", "a run's options must be an object");
  const { context, signal } = options as RunOptions;
  if (context != null && !(context instanceof AgentContext)) {
    throw new AgentError("invalid_config", "context must be an AgentContext");
  }
  checkSignal(signal);
  return { ...options, context: context ?? undefined };
}

/** For `resume`, where a missing context must not be taken for a wish for a new one. */
export function withContext(context: AgentContext, options: object | undefined): RunOptions {
  return { ...options, context: context ?? (false as never) };
}
