// The spans of one run, one sub-agent, one script or one workflow step.
//
// Each span is given its parent by hand, from where its event stands in the run. So they nest rightly under
// concurrency, and with no context manager.

import {
  type Attributes,
  type Context,
  context,
  type Span,
  SpanKind,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import type { CoreEvent } from "../bridge/batch.js";
import { innermost, type RunTracer } from "../bridge/extensions.js";
import type { RunResult } from "../types/events.js";
import type { ProviderCall, ToolCall, Usage } from "../types/messages.js";
import type { Pending } from "../types/pending.js";
import { noUsage } from "../usage.js";
import {
  type Failure,
  markFailed,
  type RequestEnd,
  type RequestStart,
  replyAttributes,
  requestAttributes,
  usageAttributes,
} from "./attributes.js";
import { ProviderSpans } from "./provider-spans.js";

/** What all the spans of one run share. */
export interface Tracing {
  tracer: Tracer;
  recordsContent: boolean;
  /** The context of each call that is running, at any depth. */
  calls: Map<string, Context>;
}

const OPERATIONS = { agent: "invoke_agent", workflow: "invoke_workflow", function: "step", script: "script" };

type Kind = keyof typeof OPERATIONS;

export class RunSpans implements Omit<RunTracer, "retrieve"> {
  readonly context: Context;
  readonly #tracing: Tracing;
  readonly #span: Span;
  readonly #calls = new Map<string, Span>();
  readonly #providerSpans: ProviderSpans;
  readonly #children = new Map<string, RunSpans>();
  /** Counted here, since a resumed run's result includes what an earlier span has reported. */
  readonly #usage = noUsage();
  #request: Span | undefined;

  constructor(tracing: Tracing, kind: Kind, name: string | undefined, parent: Context) {
    const operation = OPERATIONS[kind];
    const isConventional = kind === "agent" || kind === "workflow";
    const attributes = isConventional
      ? { "gen_ai.operation.name": operation, [`gen_ai.${kind}.name`]: name }
      : {};
    this.#tracing = tracing;
    this.#providerSpans = new ProviderSpans(tracing.tracer, tracing.recordsContent);
    this.#span = tracing.tracer.startSpan(name ? `${operation} ${name}` : operation, { attributes }, parent);
    this.context = trace.setSpan(parent, this.#span);
  }

  get content(): boolean {
    return this.#tracing.recordsContent;
  }

  within<Result>(callId: string, execute: () => Result): Result {
    return context.with(this.#tracing.calls.get(callId) ?? this.context, execute);
  }

  onEvent(event: CoreEvent): void {
    const { moment, usage } = innermost(event);
    if (moment === "usage") this.#count(usage as Usage);
    switch (event.type === "trace" ? event.moment : event.type) {
      case "request_start":
        this.#startRequest(event as CoreEvent & RequestStart);
        break;
      case "usage":
        this.#request?.setAttributes(usageAttributes(usage as Usage));
        break;
      case "request_end":
        this.#endRequest(event as CoreEvent & RequestEnd);
        break;
      case "provider_tool": {
        const parent = this.#request ? trace.setSpan(this.context, this.#request) : this.context;
        this.#providerSpans.take(event as CoreEvent & ProviderCall, parent);
        break;
      }
      case "retry":
        this.#providerSpans.discardRequest();
        break;
      case "warning":
        this.#noteWarning(event as CoreEvent & Warning);
        break;
      case "call_start":
        this.#startCall(event.call as ToolCall);
        break;
      case "tool_progress":
        this.#calls
          .get(event.id as string)
          ?.addEvent("agentfold.progress", this.#asContent("progress", event.data));
        break;
      case "source":
        this.#noteSource(event as CoreEvent & { callId?: string });
        break;
      case "approval_request":
        this.#noteApprovalRequest(event as CoreEvent & Omit<Pending, "kind">);
        break;
      case "tool_result":
        this.#endCall(event as CoreEvent & CallEnd);
        break;
      case "child":
        this.#onChildEvent(event.id as string, event.name as string, event.event as CoreEvent);
        break;
    }
  }

  finish({ status, blocked }: Pick<RunResult, "status" | "blocked">): void {
    this.#span.setAttributes({ "agentfold.status": status, "agentfold.blocked": blocked });
    this.#end();
  }

  fail(error: Failure): void {
    markFailed(this.#span, error, this.content);
    this.#end();
  }

  /** An abort, a failure or a pause leaves work that has no end of its own. */
  #end(): void {
    for (const child of this.#children.values()) child.#end();
    this.#providerSpans.end();
    for (const span of [...this.#calls.values(), this.#request]) {
      span?.setAttribute("agentfold.unfinished", true).end();
    }
    this.#span.setAttributes(usageAttributes(this.#usage)).end();
  }

  #count(spent: Usage): void {
    for (const [key, amount] of Object.entries(spent) as [keyof Usage, number][]) {
      this.#usage[key] = (this.#usage[key] ?? 0) + amount;
    }
  }

  #startRequest(request: RequestStart): void {
    this.#providerSpans.startRequest();
    const options = { kind: SpanKind.CLIENT, attributes: requestAttributes(request) };
    this.#request = this.#tracing.tracer.startSpan(
      `chat ${request.model ?? request.id}`,
      options,
      this.context,
    );
  }

  #endRequest(reply: RequestEnd): void {
    const span = this.#request;
    if (!span) return;
    this.#request = undefined;
    if (reply.error) markFailed(span, reply.error, this.content);
    span.setAttributes(replyAttributes(reply, this.#providerSpans.calls)).end();
  }

  /** Its message holds nothing of the conversation, so it is recorded even where content is not. */
  #noteWarning({ code, message, model }: Warning): void {
    const attributes = {
      "agentfold.warning.code": code,
      "agentfold.warning.message": message,
      "agentfold.warning.model": model,
    };
    (this.#request ?? this.#span).addEvent("agentfold.warning", attributes);
  }

  #noteSource({ source, callId = "" }: { source?: unknown; callId?: string }): void {
    (this.#calls.get(callId) ?? this.#span).addEvent("agentfold.source", this.#asContent("source", source));
  }

  #noteApprovalRequest({ callId, name, scopes }: Omit<Pending, "kind">): void {
    const attributes = { "gen_ai.tool.name": name, "gen_ai.tool.call.id": callId };
    this.#span.addEvent(
      "agentfold.approval_request",
      scopes ? { ...attributes, "agentfold.scopes": scopes } : attributes,
    );
  }

  #asContent(name: string, value: unknown): Attributes {
    return this.content ? { [`agentfold.${name}`]: JSON.stringify(value) } : {};
  }

  #startCall({ id, name, args }: ToolCall): Span {
    const attributes = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.type": "function",
      "gen_ai.tool.call.id": id,
      "gen_ai.tool.call.arguments": this.content ? JSON.stringify(args) : undefined,
    };
    const span = this.#tracing.tracer.startSpan(`execute_tool ${name}`, { attributes }, this.context);
    this.#calls.set(id, span);
    this.#tracing.calls.set(id, trace.setSpan(this.context, span));
    return span;
  }

  #endCall({ id, name, result, isError }: CallEnd): void {
    // A call that was refused, or answered by the caller, has a result and never ran.
    const span = this.#calls.get(id) ?? this.#startCall({ id, name, args: undefined });
    this.#calls.delete(id);
    this.#tracing.calls.delete(id);
    if (isError) markFailed(span, { code: "tool_error", message: String(result) }, this.content);
    else if (this.content) span.setAttribute("gen_ai.tool.call.result", JSON.stringify(result));
    span.end();
  }

  #onChildEvent(id: string, name: string, event: CoreEvent): void {
    if (event.moment === "start") {
      const parent = this.#tracing.calls.get(id) ?? this.context;
      this.#children.set(id, new RunSpans(this.#tracing, event.kind as Kind, name, parent));
      return;
    }
    const child = this.#children.get(id);
    if (event.type !== "done" && event.type !== "error") {
      child?.onEvent(event);
      return;
    }
    this.#children.delete(id);
    if (event.type === "done") child?.finish(event.result as RunResult);
    else child?.fail(event.error as Failure);
  }
}

interface CallEnd {
  id: string;
  name: string;
  result: unknown;
  isError: boolean;
}

interface Warning {
  code: string;
  message: string;
  model: string;
}
