// Connects a `transformText` hook's stream to the core, as src/js/transform.rs expects.

import { type CallEnvironment, type Handler, runFacts } from "./handler.js";
import type { Table } from "./table.js";

type TextStream = TransformStream<string, string>;
type Writer = WritableStreamDefaultWriter<string>;

/** By run, and by the number that the core gave the stream. */
const writers = new WeakMap<Table, Map<number, Promise<Writer>>>();

/** Anything but a function stays as it is, for the core to refuse by name. */
export function transformSpec(hooks: Record<string, unknown>): unknown {
  const { transformText } = hooks;
  if (typeof transformText !== "function") return transformText;

  async function* open(
    { stream, scopes }: { stream: number; scopes: string[] },
    environment: CallEnvironment,
  ) {
    const making = makeStream(() =>
      (transformText as (input: object) => unknown).call(hooks, { scopes, ...runFacts(environment) }),
    );
    const writer = making.then(({ writable }) => writable.getWriter());
    const ofRun = writers.get(environment.table) ?? new Map();
    writers.set(environment.table, ofRun.set(stream, writer));
    try {
      await writer;
      yield* readTexts((await making).readable, environment.signal);
    } finally {
      ofRun.delete(stream);
    }
  }
  return { $open: open, $write: write };
}

async function makeStream(hook: () => unknown): Promise<TextStream> {
  const stream = (await hook()) as TextStream | undefined;
  if (stream?.readable && stream.writable) return stream;
  throw new TypeError("it must return a TransformStream");
}

/** The write is not awaited, since the model's reply goes on either way. The reader is told of a failure. */
const write: Handler<{ stream: number; text?: string }> = async ({ stream, text }, { table }) => {
  const writer = await writers.get(table)?.get(stream);
  const writing = text === undefined ? writer?.close() : writer?.write(text);
  writing?.catch(() => {});
  return "null";
};

async function* readTexts(readable: ReadableStream<unknown>, signal: AbortSignal): AsyncIterable<string> {
  const reader = readable.getReader();
  const cancel = () => reader.cancel(signal.reason).catch(() => {});
  signal.addEventListener("abort", cancel);
  if (signal.aborted) cancel();
  // Half of a surrogate pair waits for the other, since text crosses as UTF-8.
  let held = "";
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    if (typeof next.value !== "string") throw new TypeError("its stream must give strings");
    const text = held + next.value;
    held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
    yield text.slice(0, text.length - held.length);
  }
  yield held;
}
