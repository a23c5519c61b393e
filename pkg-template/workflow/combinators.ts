import type { Agent } from "../agent.js";
import { copy, isObject } from "../bridge/encode.js";
import { wrap } from "../bridge/handler.js";
import { checkFields, refusingAs } from "../checks.js";
import type { Infer } from "../types/schemas.js";
import type { Tool } from "../types/tools.js";
import type { ToolResult } from "../types/typed-tool.js";
import { type ItemResult, MAP_OPTIONS, type MapOptions, mapSpec } from "./map.js";
import type { Combined, Marked } from "./typed-workflow.js";
import { type StepContext, type StepOrTool, stepSpec, Workflow } from "./workflow.js";

type InputOf<S> =
  S extends Workflow<infer Input, unknown>
    ? Input
    : S extends (input: infer Input, context: never) => unknown
      ? [Input] extends [never]
        ? unknown
        : Input
      : S extends Tool<infer Args>
        ? Args
        : unknown;

/** An agent's output is its `output`, or else its text. */
type OutputOf<S> =
  S extends Workflow<never, infer Output>
    ? Output
    : S extends Agent<unknown, infer Schema>
      ? undefined extends Schema
        ? string
        : Infer<Schema>
      : S extends (...parameters: never[]) => infer Output
        ? Awaited<Output>
        : S extends Tool
          ? ToolResult<S>
          : never;

/** While a function's parameter is still being inferred, its type is all of `StepOrTool`, and anything may follow. */
type Next<Previous> = Agent<unknown> | Workflow<unknown, never> extends Previous
  ? StepOrTool
  : [Previous, unknown] extends [Tool, OutputOf<Previous>]
    ? AfterPlainTool["step"] | Agent<unknown> | Tool | Workflow<never>
    : StepOrTool<OutputOf<Previous>>;

/** Only a tool from `withTypes` keeps the type of its result. After another, a function may say what it expects. */
interface AfterPlainTool {
  step(input: unknown, context: StepContext<never>): unknown;
}

/** Refuses a step whose output is known not to be `Wanted`. */
type Giving<S, Wanted> =
  unknown extends OutputOf<S> ? unknown : [OutputOf<S>] extends [Wanted] ? unknown : { mustGive: Wanted };

/** What every one of the steps accepts. */
type SharedInput<Steps> = {
  [Key in keyof Steps]: (input: InputOf<Steps[Key]>) => void;
}[keyof Steps] extends (input: infer Input) => void
  ? Input
  : never;

/**
 * Runs steps in order, and passes each output on as the next input. Types are inferred through up to six
 * steps. For more, nest sequences.
 */
export function sequence<A extends StepOrTool, Mark = never>(
  a: A & Marked<Mark>,
): Combined<Mark, A, InputOf<A>, OutputOf<A>>;
export function sequence<A extends StepOrTool, B extends Next<A>, Mark = never>(
  a: A & Marked<Mark>,
  b: B & Marked<Mark>,
): Combined<Mark, A | B, InputOf<A>, OutputOf<B>>;
export function sequence<A extends StepOrTool, B extends Next<A>, C extends Next<B>, Mark = never>(
  a: A & Marked<Mark>,
  b: B & Marked<Mark>,
  c: C & Marked<Mark>,
): Combined<Mark, A | B | C, InputOf<A>, OutputOf<C>>;
export function sequence<
  A extends StepOrTool,
  B extends Next<A>,
  C extends Next<B>,
  D extends Next<C>,
  Mark = never,
>(
  a: A & Marked<Mark>,
  b: B & Marked<Mark>,
  c: C & Marked<Mark>,
  d: D & Marked<Mark>,
): Combined<Mark, A | B | C | D, InputOf<A>, OutputOf<D>>;
export function sequence<
  A extends StepOrTool,
  B extends Next<A>,
  C extends Next<B>,
  D extends Next<C>,
  E extends Next<D>,
  Mark = never,
>(
  a: A & Marked<Mark>,
  b: B & Marked<Mark>,
  c: C & Marked<Mark>,
  d: D & Marked<Mark>,
  e: E & Marked<Mark>,
): Combined<Mark, A | B | C | D | E, InputOf<A>, OutputOf<E>>;
export function sequence<
  A extends StepOrTool,
  B extends Next<A>,
  C extends Next<B>,
  D extends Next<C>,
  E extends Next<D>,
  F extends Next<E>,
  Mark = never,
>(
  a: A & Marked<Mark>,
  b: B & Marked<Mark>,
  c: C & Marked<Mark>,
  d: D & Marked<Mark>,
  e: E & Marked<Mark>,
  f: F & Marked<Mark>,
): Combined<Mark, A | B | C | D | E | F, InputOf<A>, OutputOf<F>>;
export function sequence<Steps extends StepOrTool[], Mark = never>(
  ...steps: Steps & AnyNumberOr7<Steps> & Marked<Mark>[]
): Combined<Mark, Steps[number], unknown, unknown>;
export function sequence(...steps: unknown[]): Workflow {
  return new Workflow({ sequence: steps.map(stepSpec) });
}

/** Keeps a short sequence whose types do not fit from falling back to the untyped form. */
type AnyNumberOr7<Steps extends unknown[]> = number extends Steps["length"]
  ? unknown
  : Steps["length"] extends 0 | 1 | 2 | 3 | 4 | 5 | 6
    ? never
    : unknown;

/**
 * Runs all the steps at once on the same input, and returns their outputs by name. If one step fails, the
 * others are aborted.
 */
export function parallel<Steps extends Record<string, StepOrTool>, Mark = never>(
  steps: Steps & Record<string, Marked<Mark>>,
): Combined<Mark, Steps[keyof Steps], SharedInput<Steps>, { [Key in keyof Steps]: OutputOf<Steps[Key]> }> {
  return new Workflow({ parallel: namedSpecs(steps) }) as never;
}

/** Runs `choose`, which returns a key of `steps`. Then runs that step on the same input. */
export function branch<Choose extends StepOrTool, Steps extends Record<string, StepOrTool>, Mark = never>(
  choose: Choose & Marked<Mark> & Giving<Choose, string | number | boolean>,
  steps: Steps & Record<string, Marked<Mark>>,
): Combined<
  Mark,
  Choose | Steps[keyof Steps],
  InputOf<Choose> & SharedInput<Steps>,
  OutputOf<Steps[keyof Steps]>
> {
  return new Workflow({ branch: namedSpecs(steps), choose: stepSpec(choose) }) as never;
}

/**
 * Runs a step again and again on its own output, until `until` returns true or `maxRounds` is reached.
 * Returns the last output.
 */
export function loop<Repeated extends StepOrTool, Mark = never>(
  step: Repeated & Marked<Mark> & Giving<Repeated, InputOf<Repeated>>,
  options: { until(output: OutputOf<Repeated>): boolean | Promise<boolean>; maxRounds: number },
): Combined<Mark, Repeated, InputOf<Repeated>, OutputOf<Repeated>> {
  const until = wrap<OutputOf<Repeated>>(options?.until, async (output) =>
    String(Boolean(await options.until(output))),
  );
  return new Workflow({ loop: stepSpec(step), options: copy({ ...options, until }) }) as never;
}

/**
 * Runs a step for each item of an array, and returns the outputs in the same order. An item that waits for an approval
 * makes room for the next, so the workflow pauses with all their approvals at once.
 */
export function map<
  Each extends StepOrTool,
  Mark = never,
  const Given extends MapOptions = { onError: "fail" },
>(
  step: Each & Marked<Mark>,
  options?: Given & Record<Exclude<keyof Given, keyof MapOptions>, never>,
): Combined<Mark, Each, readonly InputOf<Each>[], ItemOutput<OutputOf<Each>, Given>[]> {
  const checked = refusingAs("invalid_config", () => checkFields(options ?? {}, "options", MAP_OPTIONS));
  return new Workflow(mapSpec(stepSpec(step), checked)) as never;
}

type ItemOutput<Output, Given extends MapOptions> = Given extends { onError: "collect" }
  ? ItemResult<Output>
  : "collect" extends Given["onError" & keyof Given]
    ? Output | ItemResult<Output>
    : Output;

function namedSpecs(steps: unknown): unknown {
  if (!isObject(steps)) return steps ?? null;
  return Object.fromEntries(Object.entries(steps).map(([name, step]) => [name, stepSpec(step)]));
}
