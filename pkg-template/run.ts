import { type ErrorJson, toError } from "./bridge/core.js";
import { Driver } from "./bridge/driver.js";
import { encode, isObject, type Table } from "./bridge/encode.js";
import { encodeOptions } from "./bridge/options.js";
import { AgentContext } from "./context.js";
import { AgentError } from "./errors.js";
import { EventQueue } from "./event-queue.js";
import type { AgentEvent, Run, RunResult } from "./types/events.js";
import type { Part } from "./types/messages.js";
import type { RunOptions } from "./types/options.js";

/** Hands the core's events to the reader, and its last one to `result`. */
export class AgentRun implements Run {
  readonly result: Promise<RunResult>;
  readonly #events = new EventQueue<AgentEvent>();
  #settle!: { resolve(result: RunResult): void; reject(error: AgentError): void };
  #driver: Driver | undefined;
  #cleanUp = () => {};

  constructor(agent: object, input: unknown, options: RunOptions | undefined) {
    this.result = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    // A caller that iterates gets the failure there, and need not read `result` too.
    this.result.catch(() => {});
    try {
      this.#start(agent, input, options ?? {});
    } catch (cause) {
      this.#fail(
        cause instanceof AgentError ? cause : new AgentError("invalid_config", String(cause), { cause }),
      );
    }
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

  #start(agent: object, input: unknown, options: RunOptions): void {
    const { context = new AgentContext(), signal, deps, ...settings } = checked(options);
    const table: Table = [];
    const optionsJson = encodeOptions(agent, settings, table);
    const inputJson = encode(input, "invalid_input");
    const held = context.$held();
    const listener = {
      receive: (events: string) => this.#receive(events, context, table),
      fail: (error: AgentError) => this.#fail(error),
    };
    const driver = held.use((handle, instance) => {
      const run = new instance.CoreRun(handle, optionsJson, inputJson);
      return new Driver(instance, run, { deps, context, table }, listener);
    });
    this.#driver = driver;

    const onAbort = () => this.abort(signal?.reason);
    signal?.addEventListener("abort", onAbort);
    this.#cleanUp = () => {
      signal?.removeEventListener("abort", onAbort);
      held.parkIfUnseen();
    };
    if (signal?.aborted) onAbort();
    driver.drive();
  }

  #receive(json: string, context: AgentContext, table: Table): boolean {
    for (const event of JSON.parse(json) as AgentEvent[]) {
      if (event.type === "retry" || event.type === "error") {
        event.error = toError(event.error as unknown as ErrorJson, table);
      }
      if (event.type === "error") {
        this.#fail(event.error);
        return true;
      }
      if (event.type === "done") {
        event.result.context = context;
        this.#end(event);
        this.#settle.resolve(event.result);
        return true;
      }
      this.#events.push(event);
    }
    return false;
  }

  #fail(error: AgentError): void {
    this.#end({ type: "error", content: error.message, error }, error);
    this.#settle.reject(error);
  }

  #end(last: AgentEvent, error?: AgentError): void {
    this.#cleanUp();
    this.#cleanUp = () => {};
    this.#driver = undefined;
    this.#events.push(last);
    this.#events.close(error);
  }
}

/** The options that never reach the core are checked here. */
function checked(options: RunOptions): RunOptions {
  if (!isObject(options)) throw new AgentError("invalid_config", "a run's options must be an object");
  const { context, signal } = options as RunOptions;
  if (context != null && !(context instanceof AgentContext)) {
    throw new AgentError("invalid_config", "context must be an AgentContext");
  }
  if (signal != null && typeof signal.addEventListener !== "function") {
    throw new AgentError("invalid_config", "signal must be an AbortSignal");
  }
  return { ...options, context: context ?? undefined };
}
