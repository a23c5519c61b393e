import { Agent, AgentContext, tool, withTypes } from "agentfold";
import {
  branch,
  fromDefinition,
  type ItemResult,
  loop,
  map,
  parallel,
  type StepContext,
  sequence,
  type Workflow,
  type WorkflowDefinition,
} from "agentfold/workflow";
import { z } from "zod";
import { expectType } from "./expect-type.js";

const model = { protocol: "openai-compat", model: "large-1" } as const;
const writer = new Agent({ model });
const grader = new Agent({ model, output: z.object({ score: z.number() }) });
const length = (text: string) => text.length;
const double = async (count: number) => count * 2;

// Each step's parameter is inferred from the step before it.
const graded = sequence(
  (topic: string) => ({ topic }),
  writer,
  (text) => {
    expectType(text).toBe<string>();
    return text.trim();
  },
  grader,
  async ({ score }) => score > 5,
);
expectType(graded).toBe<Workflow<string, boolean>>();
expectType((await graded.run("Tea").result).output).toBe<boolean | undefined>();
expectType((await graded.resume(new AgentContext()).result).output).toBe<boolean | undefined>();

expectType(sequence(sequence(length, double), double)).toBe<Workflow<string, number>>();
expectType(parallel({ writer, grader, length })).toBe<
  Workflow<string, { writer: string; grader: { score: number }; length: number }>
>();
expectType(branch(writer, { length, graded })).toBe<Workflow<string, number | boolean>>();
expectType(loop(double, { until: (count) => count > 9, maxRounds: 3 })).toBe<Workflow<number, number>>();

// An agent takes any input, and a step may name its deps.
loop(grader, { until: ({ score }) => score > 5, maxRounds: 3 });
sequence(length, (count, { deps }: StepContext<{ factor: number }>) => count * deps.factor);
branch((text: string) => (text ? "length" : "graded"), { length, graded });
branch(
  sequence(grader, ({ score }) => score > 5),
  { true: length, false: graded },
);
new Agent({ model, tools: [graded.asTool({ name: "grade", description: "Grades a topic" })] });

// @ts-expect-error: the input is that of the first step
graded.run(7);
// @ts-expect-error: a number is no text
sequence(length, length);
// @ts-expect-error: an agent without an output gives text
sequence(writer, double);
// @ts-expect-error: the grader's output has no such field
sequence(grader, ({ grade }) => grade);
// @ts-expect-error: a nested workflow's input is checked too
sequence(length, graded);
// @ts-expect-error: no input suits both steps
parallel({ length, double }).run("Tea");
// @ts-expect-error: a number is no step
parallel({ seven: 7 });
// @ts-expect-error: a loop needs a bound
loop(double, { until: () => true });
// @ts-expect-error: a loop's step must accept its own output
loop(length, { until: () => true, maxRounds: 3 });
// @ts-expect-error: an object is no key
branch(grader, { length });
// @ts-expect-error: a workflow has no model of its own
graded.run("Tea", { model });

// A type flows into a function in the middle, too.
sequence(length, (count) => count + 1, double);
// @ts-expect-error: the middle step gives a string
sequence(length, (count) => count.toFixed(), double);

// A map takes and gives lists.
expectType(map(length)).toBe<Workflow<readonly string[], number[]>>();
expectType(map(grader, { concurrency: 2 })).toBe<Workflow<readonly unknown[], { score: number }[]>>();
expectType(map(length, { onError: "collect" })).toBe<Workflow<readonly string[], ItemResult<number>[]>>();
declare const onError: "fail" | "collect";
expectType(map(length, { onError })).toBe<Workflow<readonly string[], (number | ItemResult<number>)[]>>();
expectType(
  sequence(
    (text: string) => text.split(" "),
    map(length),
    (sizes) => Math.max(...sizes),
  ),
).toBe<Workflow<string, number>>();
// @ts-expect-error: a text is no list
sequence(writer, map(length));
// @ts-expect-error: there is no such option
map(length, { concurrency: 2, limit: 2 });

// A tool takes its arguments. Only `withTypes` keeps the type of its result.
const pricing = { name: "price", description: "Prices", parameters: z.object({ item: z.string() }) };
const plainPrice = tool({ ...pricing, execute: () => 5 });
const typedPrice = withTypes().tool({ ...pricing, execute: async () => 5 });
expectType(sequence(typedPrice, (price) => price > 1)).toBe<Workflow<{ item: string }, boolean>>();
expectType(map(plainPrice)).toBe<Workflow<readonly { item: string }[], unknown[]>>();
expectType(sequence(plainPrice, double)).toBe<Workflow<{ item: string }, number>>();
sequence(plainPrice, (result) => expectType(result).toBe<unknown>());
sequence(plainPrice, map(length));
sequence((item: string) => ({ item }), plainPrice, writer);
// @ts-expect-error: a number is no arguments
sequence(length, plainPrice);
// @ts-expect-error: the price is no text
sequence(typedPrice, length);

// A definition's types are what you say they are.
const definition: WorkflowDefinition = { version: 1, step: { type: "use", use: "length", saveAs: "size" } };
expectType(
  fromDefinition(definition, { tools: [plainPrice], steps: { length, writer, graded } }),
).toBe<Workflow>();
sequence(fromDefinition<string, number>(definition), double);
// @ts-expect-error: a loop needs a bound
definition.step = { type: "loop", step: definition.step, until: { all: [] } };
