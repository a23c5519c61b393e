import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { Agent, type ToolContext, ToolRegistry, tool } from "agentfold";
import { testModel } from "agentfold/testing";
import { type } from "arktype";
import * as v from "valibot";
import { z } from "zod";
import { expectType } from "./expect-type.js";

const named = { name: "weather", description: "Current weather" };

const fromJsonSchema = tool({
  ...named,
  parameters: {
    type: "object",
    properties: {
      city: { type: "string" },
      days: { type: "integer" },
      unit: { enum: ["C", "F"] },
      note: { type: ["string", "null"] },
      when: { anyOf: [{ const: "now" }, { type: "number" }] },
      stops: {
        type: "array",
        items: { type: "object", properties: { id: { type: "number" } }, required: ["id"] },
      },
    },
    required: ["city", "unit", "note", "stops"],
  },
  execute(args) {
    expectType(args.city).toBe<string>();
    expectType(args.days).toBe<number | undefined>();
    expectType(args.unit).toBe<"C" | "F">();
    expectType(args.note).toBe<string | null>();
    expectType(args.when).toBe<"now" | number | undefined>();
    expectType(args.stops).toBe<{ id: number }[]>();
    // @ts-expect-error: the schema has no such property
    args.country;
  },
});

const fromShorthand = tool({
  ...named,
  parameters: {
    city: { type: "string", required: true },
    days: { type: "number" },
    type: { type: "boolean" },
  },
  execute: (args) => expectType(args).toBe<{ city: string; days?: number; type?: boolean }>(),
});

// A Standard Schema gives its output type: defaults and transforms have applied by then.

const fromZod = tool({
  ...named,
  parameters: z.object({
    unit: z.string().default("C"),
    day: z.string().transform((text) => new Date(text)),
  }),
  execute: (args) => expectType(args).toBe<{ unit: string; day: Date }>(),
});

const fromValibot = tool({
  ...named,
  parameters: toStandardJsonSchema(v.object({ city: v.string(), unit: v.optional(v.string(), "C") })),
  execute: (args) => expectType(args).toBe<{ city: string; unit: string }>(),
});

const fromArktype = tool({
  ...named,
  parameters: type({ city: "string", "days?": "number" }),
  execute: (args) => expectType(args).toBe<{ city: string; days?: number }>(),
});

// Tools of different argument types go into one list or registry.
new Agent({
  model: testModel([]),
  tools: [fromJsonSchema, fromShorthand, fromZod, fromValibot, fromArktype],
});
new ToolRegistry().register(fromJsonSchema).register(fromZod);

// A schema that is only known at run time gives arguments that must be narrowed.
declare const fromServer: Record<string, unknown>;
tool({
  ...named,
  parameters: fromServer,
  execute: (args) => expectType(args).toBe<Record<string, unknown>>(),
});

// A rule for approval gets the same arguments as `execute`, which a tool may lack.
tool({
  ...named,
  parameters: z.object({ cents: z.number() }),
  needsApproval(args) {
    expectType(args).toBe<{ cents: number }>();
    return args.cents > 100;
  },
});

tool({
  ...named,
  parameters: z.object({ cents: z.number() }),
  // @ts-expect-error: the rule gives a boolean
  needsApproval: ({ cents }) => cents,
});

// Naming the type of deps does not cost the inference of the arguments.
tool({
  ...named,
  parameters: z.object({ city: z.string() }),
  execute(args, { deps, signal }: ToolContext<{ user: string }>) {
    expectType(args.city).toBe<string>();
    expectType(deps.user).toBe<string>();
    expectType(signal).toBe<AbortSignal>();
  },
});

tool({
  ...named,
  parameters: z.object({ city: z.string() }),
  // @ts-expect-error: city is a string
  execute: (args: { city: number }) => args.city,
});

tool({
  ...named,
  parameters: z.object({ city: z.string() }),
  // @ts-expect-error: the schema gives no country
  execute: (args: { city: string; country: string }) => args.country,
});

// @ts-expect-error: a tool needs parameters
tool({ ...named, execute() {} });
