// Runs a tool's `execute` for the core.

import type { Tool, ToolCallContext } from "../types/tools.js";
import { type CallEnvironment, type Envelope, open, runFacts } from "./handler.js";
import { stringify } from "./stringify.js";

export interface CallInput {
  args: Envelope;
  callId: string;
  scopes: string[];
}

type AnyGenerator = Generator<unknown> | AsyncGenerator<unknown>;

export function execute(
  tool: Tool,
  { args, callId, scopes }: CallInput,
  environment: CallEnvironment,
): unknown {
  const { table, tracer, send } = environment;
  const context: ToolCallContext = {
    ...runFacts(environment),
    callId,
    scopes,
    progress: (data) => send(JSON.stringify({ progress: stringify(data) })),
    cite: (source) => send(stringify({ cite: [source] })),
    label(...given) {
      const labels = given.flat();
      send(stringify({ label: labels }));
      // A tool that starts a run passes `scopes` on, maybe from a variable that it has read earlier.
      scopes.push(
        ...new Set(labels.map((name) => String(name).trim()).filter((name) => !scopes.includes(name))),
      );
    },
  };
  async function run(): Promise<unknown> {
    const returned = await tool.execute?.(open(args, table), context);
    return isGenerator(returned) ? readGenerator(returned, context) : returned;
  }
  return tracer ? tracer.within(callId, run) : run();
}

/** Other values that can be iterated, such as a stream of bytes, are no series of progress. */
function isGenerator(value: unknown): value is AnyGenerator {
  const methods = Object(value);
  return ["next", "return", "throw"].every((name) => typeof methods[name] === "function");
}

async function readGenerator(
  generator: AnyGenerator,
  { progress, signal }: ToolCallContext,
): Promise<unknown> {
  let last: unknown;
  try {
    while (!signal.aborted) {
      const { done, value } = await generator.next();
      if (done) return value === undefined ? last : value;
      last = value;
      progress(value);
    }
  } finally {
    // Runs its `finally` blocks, if it was left early.
    await generator.return(undefined);
  }
}
