import { Agent, type Tool, type ToolContext, ToolRegistry, tool } from "agentfold";
import { z } from "zod";
import { expectType } from "../expect-type.js";

interface Deps {
  user: string;
}

const named = { name: "weather", description: "Current weather", parameters: z.object({ city: z.string() }) };

export const text = tool({ ...named, execute: ({ city }) => city });
export const count = tool({ ...named, execute: async ({ city }) => city.length });
export const personal = tool({ ...named, execute: (_, { deps }: ToolContext<Deps>) => deps.user });
export const byHand: Tool<{ city: string }, Deps> = { ...named, execute: (_, { deps }) => deps.user };
expectType(personal).toBe<Tool<{ city: string }, Deps>>();

// A unit test builds the context that the first release passed.
export const context: ToolContext<Deps> = {
  signal: new AbortController().signal,
  callId: "call_1",
  scopes: [],
  deps: { user: "Ada" },
};
personal.execute?.({ city: "Oslo" }, context);
text.execute?.({ city: "Oslo" }, { signal: context.signal, callId: "call_1", scopes: [], deps: undefined });

// Tools with different results have one type.
export const list = [text];
list.push(count);
export const tools: Tool[] = [text, count, personal, byHand];

export function logged<Args, Own>(inner: Tool<Args, Own>): Tool<Args, Own> {
  return { ...inner, execute: (args, own) => inner.execute?.(args, own) };
}
tool({ ...named, execute: (args, own: ToolContext<Deps>) => personal.execute?.(args, own) });

// Nothing asks for the deps of a tool.
export const registry = new ToolRegistry().register(personal);
new Agent({ model: "large", tools: [personal] }).run("Hi");
new Agent<{ other: number }>({ model: "large", tools: registry }).run("Hi", { tools: [personal] });
