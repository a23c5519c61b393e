// Records what each run does, from the spans of `agentfold/otel` and the requests that leave.

import { BasicTracerProvider, type ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { signal } from "@preact/signals";
import type { FinishReason, ResponseInfo, RunEnding } from "agentfold";
import type { Recorder } from "../agent/build";
import { OUTCOME_NAMES, outcomeOfError } from "./call-outcome";
import { REPLY_ENDINGS, RUN_ENDINGS, STOPPED_REPLY } from "./endings";
import { addUp, type Spending } from "./spending";

export interface SentRequest {
  url: string;
  headers: [string, string][];
  body: string;
}

export interface Bar extends Spending {
  kind: "agent" | "model" | "tool" | "script" | "passed";
  name: string;
  depth: number;
  start: number;
  /** Absent while it runs. */
  end?: number;
  note?: string;
  /** How it fell short without failing, such as "stopped" or "denied". */
  mark?: string;
  /** The start of a reply that was stopped. */
  partial?: string;
  /** How many calls a script has made. */
  callCount?: number;
  failure?: { code: string; message?: string };
  warnings?: string[];
  request?: SentRequest;
  response?: ResponseInfo;
}

interface RecordedRun {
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
  const unfinished: Bar[] = [];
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
    bySpan.set(span.spanContext().spanId, add(bySpan.get(span.parentSpanContext?.spanId), identityOf(span)));
  }

  function onEnd(span: ReadableSpan): void {
    const bar = bySpan.get(span.spanContext().spanId);
    if (!bar) return;
    Object.assign(bar, outcomeOf(span));
    if (bar.kind === "agent") bar.isPartlyPriced = addUp(requestsBelow(bar, bars)).isPartlyPriced;
    // Only the run's own end says why its work was left unfinished.
    if (span.attributes["agentfold.unfinished"]) unfinished.push(bar);
    if (span.attributes["agentfold.status"] === "aborted") {
      for (const cut of unfinished) cut.mark = STOPPED_REPLY.mark;
    }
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
export function noteFold(conversationId: string): void {
  const summary = lastRequests(conversationId).findLast(({ end }) => end !== undefined);
  if (summary) summary.note = "summary for a fold";
}

/** Nor does a span have the text of a reply that was stopped. */
export function notePartial(conversationId: string, text: string): void {
  const request = lastRequests(conversationId).at(-1);
  if (request) request.partial = text.slice(0, 80);
  recordedRuns.value = [...recordedRuns.value];
}

/** Those of the conversation's last run. */
function lastRequests(conversationId: string): Bar[] {
  const run = recordedRuns.value.findLast((it) => it.conversationId === conversationId);
  return run?.bars.filter(({ kind }) => kind === "model") ?? [];
}

export function forgetRuns(conversationId: string): void {
  recordedRuns.value = recordedRuns.value.filter((run) => run.conversationId !== conversationId);
}

function identityOf(span: ReadableSpan): Pick<Bar, "kind" | "name" | "note"> {
  const [operation = "", ...name] = span.name.split(" ");
  const kind = KINDS[operation] ?? "agent";
  // Two servers can have a model of one name, so it goes by its id, as in the other views.
  if (kind === "model") return { kind, name: String(span.attributes["agentfold.model.id"]) };
  if (span.attributes["gen_ai.tool.type"] === "extension") {
    return { kind, name: name.join(" "), note: "run by the provider" };
  }
  // A script's span has the name of its call, which is the row above it. A search of the memory has no name.
  return { kind, name: kind === "script" ? operation : name.join(" ") || operation };
}

function requestsBelow(parent: Bar, bars: Bar[]): Bar[] {
  const later = bars.slice(bars.indexOf(parent) + 1);
  const end = later.findIndex(({ depth }) => depth <= parent.depth);
  return later.slice(0, end < 0 ? undefined : end).filter(({ kind }) => kind === "model");
}

function outcomeOf(span: ReadableSpan): Partial<Bar> {
  const { attributes, events } = span;
  return {
    end: Date.now(),
    ...shortfallOf(span),
    warnings: [...new Set(events.flatMap(warningOf))],
    input: attributes["gen_ai.usage.input_tokens"] as number | undefined,
    output: attributes["gen_ai.usage.output_tokens"] as number | undefined,
    cost: attributes["agentfold.cost"] as number | undefined,
    response: {
      id: attributes["gen_ai.response.id"] as string | undefined,
      model: attributes["gen_ai.response.model"] as string | undefined,
      requestId: attributes["agentfold.request_id"] as string | undefined,
    },
  };
}

function shortfallOf({ attributes, status: { message } }: ReadableSpan): Pick<Bar, "failure" | "mark"> {
  const code = attributes["error.type"] as string | undefined;
  const outcome = code === "tool_error" ? outcomeOfError(message ?? "") : "failed";
  if (code) return outcome === "failed" ? { failure: { code, message } } : { mark: OUTCOME_NAMES[outcome] };
  const [finishReason = "stop"] = (attributes["gen_ai.response.finish_reasons"] ?? []) as FinishReason[];
  const status = attributes["agentfold.status"] as RunEnding["status"];
  return { mark: (REPLY_ENDINGS[finishReason] ?? RUN_ENDINGS[status])?.mark };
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
