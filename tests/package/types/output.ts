import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { Agent, AgentContext } from "agentfold";
import { type } from "arktype";
import * as v from "valibot";
import { z } from "zod";
import { expectType } from "./expect-type.js";

const model = { protocol: "anthropic", model: "large-1" } as const;
const Visit = z.object({
  day: z.string().transform((day) => new Date(day)),
  guests: z.number().default(1),
});
type Visit = { day: Date; guests: number };

// An agent's output has the type that its schema gives, after transforms and defaults.
const agent = new Agent({ model, output: Visit });
expectType((await agent.run("When?").result).output).toBe<Visit | undefined>();
expectType((await agent.run("When?", { maxSteps: 2 }).result).output).toBe<Visit | undefined>();

for await (const event of agent.run("When?", { partials: true })) {
  if (event.type === "done") expectType(event.result.output).toBe<Visit | undefined>();
  // A partial value is not validated.
  if (event.type === "text_delta") expectType(event.partial).toBe<unknown>();
}

// A run's schema replaces the agent's.
const counted = await agent.run("How many?", { output: z.number() }).result;
expectType(counted.output).toBe<number | undefined>();

const plain = new Agent({ model });
expectType((await plain.run("Hi").result).output).toBe<unknown>();
expectType((await plain.run("When?", { output: Visit }).result).output).toBe<Visit | undefined>();

// Every kind of schema gives its type.
const fromJsonSchema = new Agent({
  model,
  output: {
    type: "object",
    properties: { mood: { enum: ["glad", "sad"] }, tags: { type: "array", items: { type: "string" } } },
    required: ["mood"],
  },
});
expectType((await fromJsonSchema.run("Hi").result).output).toBe<
  { mood: "glad" | "sad"; tags?: string[] } | undefined
>();

const fromValibot = new Agent({ model, output: toStandardJsonSchema(v.object({ score: v.number() })) });
expectType((await fromValibot.run("Hi").result).output).toBe<{ score: number } | undefined>();

const fromArktype = new Agent({ model, output: type({ score: "number" }) });
expectType((await fromArktype.run("Hi").result).output).toBe<{ score: number } | undefined>();

// Resuming infers as running does.
const paused = new AgentContext();
expectType((await agent.resume(paused, { decisions: { id: true } }).result).output).toBe<Visit | undefined>();
expectType((await agent.resume(paused, { output: z.number() }).result).output).toBe<number | undefined>();

// Naming the type of `deps` does not stop a run's schema from being inferred.
const withDeps = new Agent<{ user: string }>({ model });
const visit = await withDeps.run("When?", { deps: { user: "Ada" }, output: Visit }).result;
expectType(visit.output).toBe<Visit | undefined>();

const named = new Agent<{ user: string }, typeof Visit>({ model, output: Visit });
expectType((await named.run("When?").result).output).toBe<Visit | undefined>();

// @ts-expect-error: a refusal or a limit leaves no output
visit.output.day;
// @ts-expect-error: output is a schema
new Agent({ model, output: "json" });
