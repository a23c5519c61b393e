import {
  Agent,
  AgentContext,
  type AgentOptions,
  type Hooks,
  type Message,
  type RunOptions,
  type RunResult,
  type StepChange,
  type ToolCall,
} from "agentfold";
import { chatTransport } from "agentfold/ai-sdk";
import { z } from "zod";
import { expectType } from "../expect-type.js";

interface Deps {
  user: string;
}

declare const call: ToolCall;
declare const result: RunResult;
const given = { deps: { user: "Ada" }, scopes: [] };

export const change: StepChange = { model: "small", tools: [], toolChoice: "none", system: "", stop: false };
export const stepSettings: Pick<RunOptions, "model" | "tools" | "toolChoice" | "system"> = change;
export const hooks: Hooks<Deps> = {
  beforeRun: ({ messages }) => ({ messages }),
  beforeStep: () => change,
  beforeTool: ({ deps }) => (deps.user === "root" ? undefined : { deny: "Not allowed" }),
};

// A unit test calls a hook with what the first release passed.
hooks.beforeRun?.({ ...given, messages: [] });
hooks.beforeStep?.({ ...given, step: 1, context: new AgentContext() });
hooks.beforeTool?.({ ...given, call });
hooks.afterTool?.({ ...given, call, result: "Rain", isError: false });
hooks.afterRun?.({ ...given, ...result });

export const derivedInput: Parameters<NonNullable<Hooks<Deps>["beforeTool"]>>[0] = { ...given, call };
interface OwnInput {
  call: ToolCall;
  deps: Deps;
  scopes: string[];
}
declare const ownInput: OwnInput;
hooks.beforeTool?.(ownInput);

// Hooks are classes, extend the interface, and name their own input.
export class Audit implements Hooks<Deps> {
  beforeTool({ call }: OwnInput) {
    return { args: call.args };
  }
}
export interface NamedHooks extends Hooks<Deps> {
  name: string;
}
new Agent({ model: "large", hooks: new Audit() });
new Agent({ model: "large", hooks: { beforeRun: (input: { messages: Message[] }) => input } });

// A program reads, calls, spreads and changes the hooks of its options.
export const options: AgentOptions<Deps> = { model: "large", hooks };
export const runOptions: RunOptions<Deps> = { hooks };
export const read: Hooks<Deps> | undefined = options.hooks;
export const inferredHooks = options.hooks;
export const inferredHook = options.hooks?.beforeTool;
export const spread = { ...options.hooks, afterRun() {} };
options.hooks?.beforeTool?.({ ...given, call });
runOptions.hooks?.beforeStep?.({ ...given, step: 1, context: new AgentContext() });
if (options.hooks) options.hooks.afterRun = ({ text }) => text;
if (options.hooks) delete options.hooks.afterRun;
export const merged: Hooks<Deps> = { ...options.hooks, ...runOptions.hooks };
export const hookName: keyof NonNullable<AgentOptions["hooks"]> = "beforeTool";

const wrapped = new Agent({
  ...options,
  hooks: { ...options.hooks, beforeTool: (input) => options.hooks?.beforeTool?.(input) },
});
wrapped.run("Hi", { ...runOptions, hooks: spread });
wrapped.resume(new AgentContext(), runOptions);
chatTransport(wrapped, runOptions);

// The types of an agent come from its options, or from its hooks.
const Score = z.object({ score: z.number() });
declare const scoring: AgentOptions<Deps, typeof Score>;
declare const silent: AgentOptions<Deps, undefined>;
declare const either: AgentOptions<Deps, typeof Score | undefined>;
expectType(new Agent(scoring)).toBe<Agent<Deps, typeof Score>>();
expectType(new Agent(silent)).toBe<Agent<Deps, undefined>>();
expectType(new Agent(either)).toBe<Agent<Deps, typeof Score | undefined>>();
expectType(new Agent({ model: "large", hooks })).toBe<Agent<Deps>>();

export function create<Own>(own: AgentOptions<Own>, each: RunOptions<Own>) {
  return new Agent(own).run("Hi", each).result;
}
export const derivedOptions: ConstructorParameters<typeof Agent>[0] = { model: "large" };
export const asOptions: AgentOptions<unknown, unknown> = derivedOptions;

// Nothing compares the deps of hooks with the agent's, as long as one type extends the other.
new Agent({ model: "large" }).run("Hi", { hooks });
new Agent<unknown>({ model: "large", hooks });
new Agent<unknown>({ model: "large", hooks: new Audit() });
new Agent<unknown>(options).run("Hi", runOptions);

// A project that emits declarations exports options whose type it took from a function.
declare const ofRun: NonNullable<Parameters<Agent["run"]>[1]>;
export const copies = [derivedOptions, ofRun] as const;
export const copiedHooks = ofRun.hooks;
