import { Agent } from "agentfold";
import {
  branch,
  loop,
  parallel,
  type Step,
  type StepContext,
  sequence,
  type Workflow,
} from "agentfold/workflow";
import { expectType } from "../expect-type.js";

const agent = new Agent<{ user: string }>({ model: "large" });
const trim = (text: string) => text.trim();

// Nothing asks for the deps of a step.
export const greeting = sequence(agent, (text, { deps }: StepContext<{ user: string }>) => text + deps.user);
greeting.run("Hi");

// Steps pass through generic code.
export function withAgent<Own>(own: Agent<Own>) {
  return sequence(trim, own).run("Hi");
}

export function withAnyAgent<Own extends Agent>(own: Own) {
  sequence(trim, own).run("Hi");
  sequence(parallel({ own, trim }), (outputs) => outputs.trim.length);
  return parallel({ own, trim }).asTool({ name: "both", description: "Runs both" });
}

export function withAnyStep<Own extends Step<string>>(own: Own): Workflow<string, unknown> {
  sequence(trim, own).run("Hi");
  return sequence(trim, own);
}

export function withSteps(steps: Step<string, string>[], step: Workflow<string, string>) {
  sequence(...steps).run("Hi");
  return loop(step, { until: () => true, maxRounds: 2 }).run("Hi");
}

// Steps are listed, chosen, generic, or written in place.
declare const steps: Record<string, Step<string, string>>;
declare const either: Workflow<string, string> | typeof agent;
declare const flows: Workflow<string, string>[];
parallel(steps).run("Hi");
branch(trim, steps).run("Hi");
sequence(trim, either).run("Hi");
sequence(trim, <Value>(value: Value) => value).run("Hi");
sequence<typeof trim, typeof agent>(trim, agent).run("Hi");
flows.reduce((earlier, later) => sequence(earlier, later)).run("Hi");
expectType(parallel({ one: () => 1, own: (_: string, { scopes }) => scopes })).toBe<
  Workflow<string, { one: number; own: string[] }>
>();
expectType(sequence(trim, async (text, { signal }) => signal.aborted || text)).toBe<
  Workflow<string, string | true>
>();

export function withRecord<Own extends Record<string, Step>>(own: Own) {
  parallel(own).asTool({ name: "all", description: "Runs all" });
}

export function runStep(step: Step<string>) {
  if (step instanceof Agent) return step.run("Hi");
  return typeof step === "function" ? undefined : step.run("Hi");
}
