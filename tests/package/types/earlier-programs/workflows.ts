import { Agent } from "agentfold";
import { loop, parallel, type Step, type StepContext, sequence, type Workflow } from "agentfold/workflow";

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
