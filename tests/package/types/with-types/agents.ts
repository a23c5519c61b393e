import {
  AgentContext,
  type AgentHooks,
  type AgentOptions,
  type Hooks,
  Agent as PlainAgent,
  ToolRegistry as PlainRegistry,
  tool as plainTool,
  type Tool,
  type ToolContext,
  type TypedAgent,
  withTypes,
} from "agentfold";
import { z } from "zod";
import { expectType } from "../expect-type.js";
import {
  Agent,
  agent,
  asTool,
  type Billing,
  biller,
  charge,
  type Deps,
  deps,
  forBilling,
  forNone,
  forUser,
  grader,
  greet,
  greeter,
  model,
  named,
  orders,
  registry,
  type Score,
  simple,
  ToolRegistry,
  tool,
  type User,
} from "./app.js";

const context = new AgentContext();

// A run requires its deps.
agent.run("Hi", { deps });
agent.resume(context, { deps, decisions: { id: true } });
greeter.run("Hi", { deps });
// @ts-expect-error: the options are missing
agent.run("Hi");
// @ts-expect-error: deps are missing
agent.run("Hi", { maxSteps: 2 });
// @ts-expect-error: the database is missing
agent.run("Hi", { deps: { user: "Ada" } });
// @ts-expect-error: undefined is not the deps
agent.run("Hi", { deps: undefined });
// @ts-expect-error: the options are missing
agent.resume(context);
// @ts-expect-error: deps are missing
agent.resume(context, { decisions: { id: true } });
// @ts-expect-error: there is no such option
agent.run("Hi", { deps, maxStep: 2 });
// @ts-expect-error: there is no such option
new Agent({ model, maxStep: 2 });

// Nothing is required if there are no deps, or if they may be undefined.
simple.run("Hi");
simple.resume(context, { maxSteps: 2 });
const optional = new (withTypes<User | undefined>().Agent)({ model });
optional.run("Hi");
// @ts-expect-error: deps that are given are still checked
optional.run("Hi", { deps: { user: 7 } });
// @ts-expect-error: tools read the object, even if all its members are optional
new (withTypes<Partial<User>>().Agent)({ model }).run("Hi");

// The output is inferred from the agent's schema, or from the run's.
expectType(grader).toBe<TypedAgent<Deps, typeof Score>>();
expectType((await agent.run("Hi", { deps }).result).output).toBe<unknown>();
expectType((await grader.run("Hi", { deps }).result).output).toBe<{ score: number } | undefined>();
expectType((await grader.resume(context, { deps }).result).output).toBe<{ score: number } | undefined>();
expectType((await grader.run("Hi", { deps, output: z.string() }).result).output).toBe<string | undefined>();
expectType((await grader.resume(context, { deps, output: z.string() }).result).output).toBe<
  string | undefined
>();
expectType((await simple.run("Hi", { output: { enum: ["a", "b"] } }).result).output).toBe<
  "a" | "b" | undefined
>();
const mood = new Agent({ model, output: { enum: ["glad", "sad"] } });
expectType((await mood.run("Hi", { deps }).result).output).toBe<"glad" | "sad" | undefined>();

// A tool may need the agent's deps, fewer, or none.
const plain = plainTool({ ...named, execute: ({ year }) => year });
const plainForUser = plainTool({ ...named, execute: (_, { deps }: ToolContext<User>) => deps.user });
const plainForBilling = plainTool({ ...named, execute: (_, { deps }: ToolContext<Billing>) => deps.account });
const approved = forBilling.tool({ ...named, needsApproval: (_, { deps }) => deps.account > 0 });
new Agent({ model, tools: [orders, greet, plain, plainForUser] });
new Agent({ model, tools: [tool({ ...named, execute: (_, { deps }) => expectType(deps).toBe<Deps>() })] });
new Agent({
  model,
  tools: [{ ...orders, timeoutMs: 5 }, plainTool({ ...named, execute: ({ year }) => year })],
});
// @ts-expect-error: the agent has no account
new Agent({ model, tools: [orders, charge] });
// @ts-expect-error: the agent has no account
new Agent({ model, tools: [plainForBilling] });
// @ts-expect-error: the agent has no account
new Agent({ model, tools: [approved] });
// @ts-expect-error: a copy needs what the tool needs
new Agent({ model, tools: [{ ...charge, timeoutMs: 5 }] });
// @ts-expect-error: the agent has only a part of the tool's deps
new forUser.Agent({ model, tools: [orders] });
// @ts-expect-error: the agent has no deps
new forNone.Agent({ model, tools: [greet] });
// @ts-expect-error: a run's tools are checked too
agent.run("Hi", { deps, tools: [charge] });

// A list keeps what each of its tools needs, even beside a tool that fits any agent.
declare const anyTools: Tool[];
const fitting = [...anyTools, orders, greet, plain];
const unfitting = [...anyTools, plain, charge];
const withSubAgent = [...anyTools, biller.asTool(asTool)];
const constant = [plain, plainForBilling] as const;
new Agent({ model, tools: fitting });
// @ts-expect-error: the agent has no account
new Agent({ model, tools: unfitting });
// @ts-expect-error: the agent has no account
new Agent({ model, tools: withSubAgent });
// @ts-expect-error: the agent has no account
new Agent({ model, tools: constant });
// @ts-expect-error: the agent has no account
new Agent({ model, tools: [...anyTools, plain, plainForBilling] });

// So may a sub-agent.
new Agent({ model, tools: [grader.asTool(asTool), greeter.asTool(asTool), simple.asTool(asTool)] });
new Agent({ model, tools: [new PlainAgent({ model }).asTool(asTool)] });
// @ts-expect-error: the parent has no account
new Agent({ model, tools: [biller.asTool(asTool)] });
// @ts-expect-error: the parent has no database
new forUser.Agent({ model, tools: [agent.asTool(asTool)] });

// So may a registry.
new Agent({ model, tools: registry.register(greet).register(plain) });
new Agent({ model, tools: new forUser.ToolRegistry() });
new Agent({ model, tools: new PlainRegistry() });
// @ts-expect-error: the registry has no account
new ToolRegistry().register(greet).register(charge);
// @ts-expect-error: the agent has no database
new forUser.Agent({ model, tools: registry });
// @ts-expect-error: the agent has no database
new forUser.Agent({ model, tools: [registry.get("orders")] });

// So may hooks.
declare const logging: Hooks;
declare const userHooks: Hooks<User>;
declare const ownHooks: AgentHooks<Deps>;
declare const billingHooks: AgentHooks<Billing>;
new Agent({ model, hooks: userHooks });
new Agent({
  model,
  hooks: [
    logging,
    ownHooks,
    {
      beforeRun({ deps, signal }) {
        expectType(deps).toBe<Deps>();
        expectType(signal).toBe<AbortSignal>();
        return { block: "No." };
      },
      beforeStep: async ({ toolNames }) => (toolNames.length > 1 ? { tools: [orders, greet] } : undefined),
    },
  ],
});
agent.run("Hi", { deps, hooks: { onUsage: ({ deps }) => expectType(deps).toBe<Deps>() } });
// @ts-expect-error: the agent has no account
new Agent({ model, hooks: [logging, billingHooks] });
// @ts-expect-error: the agent has no database
new forUser.Agent({ model, hooks: ownHooks });
// @ts-expect-error: the agent has no deps
new forNone.Agent({ model, hooks: userHooks });
// @ts-expect-error: a run's hooks are checked too
greeter.run("Hi", { deps, hooks: [ownHooks] });
// @ts-expect-error: a step's tools are checked too
new Agent({ model, hooks: { beforeStep: () => ({ tools: [charge] }) } });
// @ts-expect-error: block is the text of the answer
new Agent({ model, hooks: { beforeRun: () => ({ block: true }) } });

// Shared options are checked, and generic code can pass deps on.
declare const options: AgentOptions<Deps, typeof Score>;
expectType(new Agent(options)).toBe<TypedAgent<Deps, typeof Score>>();
// @ts-expect-error: the options' hooks need a database
new forUser.Agent(options);

export function ask<Own>(own: TypedAgent<Own>, deps: Own) {
  return own.run("Hi", { deps }).result;
}
ask(grader, deps);
grader satisfies PlainAgent<Deps>;
grader satisfies PlainAgent;
// @ts-expect-error: an agent that needs more does not pass for one that needs less
agent satisfies TypedAgent<User>;
