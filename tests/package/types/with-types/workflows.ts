import { AgentContext, Agent as PlainAgent } from "agentfold";
import { branch, loop, parallel, type StepContext, sequence, type TypedWorkflow } from "agentfold/workflow";
import { expectType } from "../expect-type.js";
import {
  Agent,
  agent,
  asTool,
  type Billing,
  biller,
  type Deps,
  deps,
  forUser,
  grader,
  greeter,
  model,
  simple,
} from "./app.js";

const trim = (text: string) => text.trim();
const all = { ...deps, account: 7 };

// A workflow requires the deps of its agents, and infers as it does with plain ones.
export const graded = sequence(
  trim,
  greeter,
  (text) => text.length,
  grader,
  ({ score }) => score > 5,
);
graded satisfies TypedWorkflow<string, boolean, Deps>;
expectType(sequence(trim, agent)).toBe<TypedWorkflow<string, string, Deps>>();
expectType((await graded.run("Tea", { deps }).result).output).toBe<boolean | undefined>();
graded.resume(new AgentContext(), { deps });
// @ts-expect-error: the options are missing
graded.run("Tea");
// @ts-expect-error: the database is missing
graded.run("Tea", { deps: { user: "Ada" } });
// @ts-expect-error: deps are missing
graded.resume(new AgentContext(), { decisions: {} });
// @ts-expect-error: the input is that of the first step
graded.run(7, { deps });
// @ts-expect-error: the grader's output is no text
sequence(grader, trim);

sequence(simple, new PlainAgent({ model }), trim).run("Tea");

// The deps of all steps add up, through every combinator.
const both = parallel({ graded, biller });
expectType((await both.run("Tea", { deps: all }).result).output).toBe<
  { graded: boolean; biller: string } | undefined
>();
expectType((await sequence(graded, (isGood) => [isGood]).run("Tea", { deps }).result).output).toBe<
  boolean[] | undefined
>();
// @ts-expect-error: the account is missing
both.run("Tea", { deps });
// @ts-expect-error: the account is missing
sequence(trim, both).run("Tea", { deps });
// @ts-expect-error: the account is missing
branch(biller, { graded, trim }).run("Tea", { deps });
// @ts-expect-error: the account is missing
branch(trim, { biller }).run("Tea", { deps });
// @ts-expect-error: deps are missing
loop(agent, { until: (text) => text === "", maxRounds: 2 }).run("Tea");
// @ts-expect-error: deps are missing
sequence(trim, trim, trim, trim, trim, trim, agent).run("Tea");

// Beside such an agent, the deps that a function names count too.
const charged = sequence(agent, (_, { deps }: StepContext<Billing>) => deps.account);
charged.run("Tea", { deps: all });
// @ts-expect-error: the account is missing
charged.run("Tea", { deps });

new Agent({ model, tools: [graded.asTool(asTool)] });
// @ts-expect-error: the parent has no database
new forUser.Agent({ model, tools: [graded.asTool(asTool)] });
