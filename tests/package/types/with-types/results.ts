import {
  Agent as PlainAgent,
  tool as plainTool,
  type Tool,
  type ToolCallContext,
  type ToolContent,
  type ToolResult,
  toolContent,
} from "agentfold";
import { z } from "zod";
import { expectType } from "../expect-type.js";
import { agent, type Deps, deps, greet, model, named, orders, Score, tool } from "./app.js";

declare const context: ToolCallContext<Deps>;
declare function resultOf<Defined extends Tool>(defined: Defined): ToolResult<Defined>;

// A test calls `execute`, and gets what it returns.
expectType(orders.execute({ year: 2026 }, context)).toBe<Promise<number>>();
expectType(greet.execute({ year: 2026 }, context)).toBe<string>();
// @ts-expect-error: the year is a number
orders.execute({ year: "2026" }, context);
// @ts-expect-error: the database is missing
orders.execute({ year: 2026 }, { ...context, deps: { user: "Ada" } });
// @ts-expect-error: the tool may call progress, cite and label
orders.execute({ year: 2026 }, { signal: context.signal, callId: "1", scopes: [], deps });

export const returning = tool({
  ...named,
  async *execute({ year }) {
    yield { year };
    return "Done";
  },
});
export const yielding = tool({
  ...named,
  async *execute({ year }) {
    yield { year };
  },
});
const either = tool({
  ...named,
  *execute({ year }) {
    yield year;
    if (year > 2000) return year > 2020;
  },
});
export const waiting = tool({ ...named, output: Score });

expectType(resultOf(orders)).toBe<number>();
expectType(resultOf(returning)).toBe<string>();
expectType(resultOf(yielding)).toBe<{ year: number }>();
expectType(resultOf(either)).toBe<number | boolean>();
expectType(resultOf(tool({ ...named, execute: () => [new Date()] }))).toBe<Date[]>();
expectType(resultOf(tool({ ...named, execute: () => toolContent([]) }))).toBe<ToolContent>();
expectType(resultOf(waiting)).toBe<unknown>();
expectType(resultOf(plainTool({ ...named, execute: () => 7 }))).toBe<unknown>();
expectType(waiting).toBe<Tool<{ year: number }, Deps>>();

// Typed tools are still tools.
const tools: Tool[] = [orders, returning, waiting];
new PlainAgent({ model, tools: [...tools, greet] });

// The result must be what `output` accepts, before its defaults and transforms.
const Visit = z.object({
  day: z.string().transform((day) => new Date(day)),
  guests: z.number().default(1),
  room: z.enum(["small", "large"]),
});
tool({ ...named, output: Visit, execute: ({ year }) => ({ day: `${year}`, room: "small" }) });
const booked = tool({
  ...named,
  output: Visit,
  execute: async ({ year }) => ({ day: `${year}`, room: "small" }),
});
expectType(resultOf(booked)).toBe<{ day: string; room: "small" }>();
expectType(booked.execute({ year: 2026 }, context)).toBe<Promise<{ day: string; room: "small" }>>();
const mood = tool({ ...named, output: { enum: ["glad", "sad"] }, execute: (_) => "glad" });
expectType(resultOf(mood)).toBe<"glad">();
const cached = tool({
  ...named,
  output: z.string(),
  execute: ({ year }) => (year ? String(year) : Promise.resolve("")),
});
expectType(cached.execute({ year: 2026 }, context)).toBe<string | Promise<string>>();
// TypeScript types a function without parameters before it has read the schema.
tool({ ...named, output: Visit, execute: () => ({ day: "2026-05-17", room: "small" as const }) });
const booking = tool({
  ...named,
  output: Visit,
  async *execute({ year }) {
    yield { day: `${year}`, room: "small" };
  },
});
expectType(resultOf(booking)).toBe<{ day: string; room: "small" }>();
tool({
  ...named,
  output: Visit,
  async *execute({ year }) {
    yield year;
    return { day: `${year}`, room: "small" };
  },
});
// @ts-expect-error: there is no such room
tool({ ...named, output: Visit, execute: (_) => ({ day: "2026-05-17", room: "huge" }) });
tool({
  ...named,
  output: Score,
  async *execute() {
    yield "Grading";
    return { score: 7 };
  },
});
tool({
  ...named,
  output: Score,
  async *execute({ year }) {
    yield { score: year };
  },
});
// @ts-expect-error: the schema takes a string
tool({ ...named, output: Visit, execute: (_) => ({ day: new Date(), room: "small" }) });
// @ts-expect-error: the score is a number
tool({ ...named, output: Score, execute: async () => ({ score: "7" }) });
// @ts-expect-error: there is no result
tool({ ...named, output: Score, execute() {} });
// @ts-expect-error: a JSON Schema is checked too
tool({ ...named, output: { type: "number" }, execute: () => "7" });
tool({
  ...named,
  output: Score,
  // @ts-expect-error: without a returned value, the last progress is the result
  async *execute() {
    yield "Grading";
  },
});
tool({
  ...named,
  output: Score,
  // @ts-expect-error: the returned value is the result
  async *execute() {
    yield { score: 7 };
    return "Done";
  },
});

// An event holds a JSON copy of whatever the model or a hook made, so a tool's name does not give its type.
for await (const event of agent.run("Hi", { deps })) {
  if (event.type === "tool_call" && event.name === "orders") expectType(event.args).toBe<unknown>();
  if (event.type === "tool_result" && event.name === "orders") expectType(event.result).toBe<unknown>();
}
