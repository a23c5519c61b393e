import { type Attributes, type Context, context, SpanKind, type Tracer, trace } from "@opentelemetry/api";
import type { Agent } from "../agent.js";
import { isObject } from "../bridge/encode.js";
import type { RunTracer } from "../bridge/extensions.js";
import type { AgentContext } from "../context.js";
import type { EmbedOptions } from "../embed.js";
import { AgentError } from "../errors.js";
import type { Run } from "../types/events.js";
import type { Schema } from "../types/schemas.js";
import { Workflow } from "../workflow/workflow.js";
import { markFailed } from "./attributes.js";
import { RunSpans, type Tracing } from "./run-spans.js";

/** The options of `traced`. */
export interface TraceOptions {
  /** The tracer to use. Default: the global provider's tracer named "agentfold". */
  tracer?: Tracer;
  /**
   * Adds messages, arguments, results and error messages to the spans, whatever their scopes. Default:
   * `false`.
   */
  recordContent?: boolean;
}

type Traceable = Agent<unknown, Schema | undefined> | Workflow<never, unknown>;

/**
 * Returns a copy of an agent or a workflow that reports OpenTelemetry spans, also for its sub-agents and
 * steps. The original is not traced.
 */
export function traced<Program extends Traceable>(program: Program, options: TraceOptions = {}): Program {
  if (typeof program?.$spec !== "function") {
    throw new AgentError("invalid_config", "traced takes an Agent or a Workflow");
  }
  const original = program as Agent;
  const tracer = options.tracer ?? trace.getTracer("agentfold");
  const recordsContent = options.recordContent === true;
  const kind = program instanceof Workflow ? "workflow" : "agent";

  let hasWarned = false;

  /** A broken tracer costs spans, and never a run. */
  function safely<Result>(record: () => Result): Result | undefined {
    try {
      return record();
    } catch (error) {
      if (!hasWarned) console.warn("agentfold: the tracer threw, so some spans are lost.", error);
      hasWarned = true;
    }
  }

  function follow(settings: unknown, start: (settings: object) => Run): Run {
    // The run itself says what is wrong with these.
    if (settings != null && !isObject(settings)) return start(settings);
    const tracing: Tracing = { tracer, recordsContent, calls: new Map() };
    const spans = safely(() => new RunSpans(tracing, kind, original.name, context.active()));
    if (!spans) return start({ ...settings });
    const $tracer: RunTracer = {
      content: recordsContent,
      onEvent: (event) => safely(() => spans.onEvent(event)),
      within: (callId, execute) => spans.within(callId, execute),
      retrieve: (query, search) =>
        inSpan("retrieval", spans.context, search, (hits) => ({
          "agentfold.hits": hits.length,
          "gen_ai.retrieval.query.text": recordsContent ? query : undefined,
        })),
    };
    const run = context.with(spans.context, () => start({ ...settings, $tracer }));
    run.result.then(
      (result) => safely(() => spans.finish(result)),
      (error) => safely(() => spans.fail(error)),
    );
    return run;
  }

  /** Runs `work` in a span that is named for its operation. `describe` gives attributes from the result. */
  async function inSpan<Result>(
    operation: string,
    parent: Context,
    work: () => Promise<Result>,
    describe: (result: Result) => Attributes,
  ): Promise<Result> {
    const attributes = { "gen_ai.operation.name": operation };
    const span = safely(() => tracer.startSpan(operation, { kind: SpanKind.CLIENT, attributes }, parent));
    if (!span) return work();
    try {
      const result = await context.with(trace.setSpan(parent, span), work);
      safely(() => span.setAttributes(describe(result)));
      return result;
    } catch (error) {
      safely(() =>
        markFailed(span, error instanceof AgentError ? error : { code: "aborted" }, recordsContent),
      );
      throw error;
    } finally {
      safely(() => span.end());
    }
  }

  function embed(texts: readonly string[], settings?: EmbedOptions) {
    const work = () => original.embed(texts, settings);
    return inSpan("embeddings", context.active(), work, ({ model }) => ({ "gen_ai.response.model": model }));
  }

  // It inherits `name` and `asTool`, and passes for an instance of its class.
  return Object.assign(Object.create(program), {
    run: (input: string, settings?: object) => follow(settings, (all) => original.run(input, all)),
    resume: (held: AgentContext, settings?: object) => follow(settings, (all) => original.resume(held, all)),
    $spec: () => original.$spec(),
    ...(kind === "agent" && { embed }),
  });
}
