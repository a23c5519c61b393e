// Records what each run does, from the spans of `agentfold/otel` and the requests that leave.

import { BasicTracerProvider, type ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { signal } from "@preact/signals";
import type { Recorder } from "../agent/build";

export interface SentRequest {
  url: string;
  headers: [string, string][];
  body: string;
}

export interface Bar {
  kind: "agent" | "model" | "tool" | "script" | "passed";
  name: string;
  depth: number;
  start: number;
  /** Absent while it runs. */
  end?: number;
  note?: string;
  /** How many calls a script has made. */
  callCount?: number;
  failure?: { code: string; message?: string };
  warnings?: string[];
  input?: number;
  output?: number;
  cost?: number;
  request?: SentRequest;
}

export interface RecordedRun {
  conversationId: string;
  title: string;
  /** Each comes after its parent and its parent's earlier children. */
  bars: Bar[];
}

/** Each request holds the whole history, so old runs are let go. */
const RUNS_KEPT = 20;
const KEY_HEADER = /^(authorization|.*api-key)$/i;
const KINDS: Record<string, Bar["kind"]> = {
  chat: "model",
  execute_tool: "tool",
  retrieval: "tool",
  embeddings: "tool",
  script: "script",
};

export const recordedRuns = signal<RecordedRun[]>([]);

export function record(conversationId: string, title: string): Recorder {
  const bars: Bar[] = [];
  const bySpan = new Map<string | undefined, Bar>();
  const publish = () => {
    recordedRuns.value = [...recordedRuns.value];
  };
  recordedRuns.value = [...recordedRuns.value, { conversationId, title, bars }].slice(-RUNS_KEPT);

  function add(parent: Bar | undefined, fields: Pick<Bar, "kind" | "name" | "end" | "note">): Bar {
    const bar: Bar = { ...fields, depth: parent ? parent.depth + 1 : 0, start: Date.now() };
    let index = parent ? bars.indexOf(parent) + 1 : bars.length;
    while ((bars[index]?.depth ?? -1) >= bar.depth) index++;
    const previous = bars.slice(0, index).findLast((other) => other.depth <= bar.depth);
    if (bar.kind === "model" && previous?.kind === "model" && previous.failure) {
      bar.note = previous.name === bar.name ? "retry" : "fallback";
    }
    if (parent?.kind === "script") parent.callCount = (parent.callCount ?? 0) + 1;
    bars.splice(index, 0, bar);
    publish();
    return bar;
  }

  function onStart(span: ReadableSpan): void {
    const [operation = "", ...name] = span.name.split(" ");
    const kind = KINDS[operation] ?? "agent";
    // A script's span has the name of its call, which is the row above it. A search of the memory has no name.
    const fields = { kind, name: kind === "script" ? operation : name.join(" ") || operation };
    bySpan.set(span.spanContext().spanId, add(bySpan.get(span.parentSpanContext?.spanId), fields));
  }

  function onEnd(span: ReadableSpan): void {
    Object.assign(bySpan.get(span.spanContext().spanId) ?? {}, outcomeOf(span));
    publish();
  }

  const nothing = async () => {};
  const processor = { onStart, onEnd, forceFlush: nothing, shutdown: nothing };
  return {
    tracer: new BasicTracerProvider({ spanProcessors: [processor] }).getTracer("playground"),
    onPassedOver: (name, scopes) =>
      add(bars[0], { kind: "passed", name, end: Date.now(), note: `not cleared for ${scopes.join(", ")}` }),
    onRequest(url, init) {
      // Requests leave in the order in which their spans began.
      const bar = [...bySpan.values()].find(({ kind, request, end }) => kind === "model" && !request && !end);
      if (bar) bar.request = withoutKey(url, init);
    },
  };
}

/** A span does not say that its request was for a summary. The run's `fold` event follows that request. */
export function noteFold(): void {
  const bars = recordedRuns.value.at(-1)?.bars ?? [];
  const summary = bars.findLast(({ kind, end }) => kind === "model" && end !== undefined);
  if (summary) summary.note = "summary for a fold";
}

function outcomeOf({ attributes, status, events }: ReadableSpan): Partial<Bar> {
  const code = attributes["error.type"] as string | undefined;
  return {
    end: Date.now(),
    failure: code ? { code, message: status.message } : undefined,
    warnings: [...new Set(events.flatMap(warningOf))],
    input: attributes["gen_ai.usage.input_tokens"] as number | undefined,
    output: attributes["gen_ai.usage.output_tokens"] as number | undefined,
    cost: attributes["agentfold.cost"] as number | undefined,
  };
}

function warningOf({ name, attributes = {} }: ReadableSpan["events"][number]): string[] {
  if (name === "agentfold.approval_request") return [`asks to approve ${attributes["gen_ai.tool.name"]}`];
  return name === "agentfold.warning" ? [String(attributes["agentfold.warning.message"])] : [];
}

function withoutKey(url: string, { headers, body }: RequestInit): SentRequest {
  return {
    url,
    headers: [...new Headers(headers)].map(([name, value]) => [
      name,
      KEY_HEADER.test(name) ? "(hidden)" : value,
    ]),
    body: new TextDecoder().decode(body as Uint8Array),
  };
}
