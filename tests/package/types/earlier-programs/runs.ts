import { Agent, type AgentEvent, type Run, type RunResult } from "agentfold";
import { chatTransport } from "agentfold/ai-sdk";
import { type ConversationObjectOptions, conversationObject } from "agentfold/cloudflare";
import { createHandler, type HandlerOptions } from "agentfold/http";

interface Deps {
  user: string;
}
interface Env {
  KEY: string;
}

declare const result: RunResult;
export const agent = new Agent<Deps>({ model: "large" });

// A program builds a run of its own, such as a fake or a wrapper.
export const fake: Run = {
  result: Promise.resolve(result),
  abort() {},
  steer: () => false,
  async *[Symbol.asyncIterator](): AsyncGenerator<AgentEvent> {
    yield { type: "done", result };
  },
};
export const runs: Run[] = [fake, agent.run("Hi")];
export const started = agent.run("Hi");
export const runner: { run(input: string): Run } = agent;

// Nothing asks for the deps of an agent.
const authorize = () => ({ owner: "ada" });
createHandler({ agent, authorize });
createHandler<Env>({ agent, authorize });
createHandler<Env, Deps>({ agent: () => agent, authorize });
conversationObject({ agent });
conversationObject<Env, Deps>({ agent });
chatTransport(agent);
chatTransport<Deps>(agent, { maxSteps: 2 });

// An agent that is created in place takes any deps, or those that the call names.
const deps = { user: "Ada" };
createHandler({ agent: new Agent({ model: "large" }), authorize: () => ({ owner: "ada", deps }) });
createHandler({ agent: () => new Agent({ model: "large" }), authorize: () => ({ owner: "ada", deps }) });
conversationObject({ agent: async () => new Agent({ model: "large" }), deps: () => deps });
chatTransport(new Agent({ model: "large" }), { deps });
createHandler<Env, Deps>({
  agent: (env) => new Agent({ model: env.KEY, hooks: { afterRun: ({ deps }) => deps.user } }),
  authorize,
});

// The deps of a subclass are still inferred.
class Support extends Agent<Deps> {
  readonly team = "support";
}
declare function depsOf<Own>(own: Agent<Own>): Own;
depsOf(new Support({ model: "large" })).user;

// A program names the options, derives them, and passes them through generic code.
export const handlerOptions: HandlerOptions<Env, Deps> = { agent, authorize };
export const objectOptions: ConversationObjectOptions<Env, Deps> = { agent };
export const servedAgent = handlerOptions.agent;
declare const derived: Omit<Parameters<typeof createHandler>[0], "store">;
declare const transportOptions: Parameters<typeof chatTransport>[1];
createHandler(handlerOptions);
createHandler(derived);
conversationObject(objectOptions);
chatTransport(new Agent({ model: "large" }), transportOptions);

export function serve<Own>(own: Agent<Own>, options: HandlerOptions<Env, Own>) {
  conversationObject({ agent: own });
  chatTransport(own);
  createHandler(options);
  return createHandler({ agent: own, authorize });
}

export function serveAny<Own extends Agent>(own: Own) {
  chatTransport(own);
  return createHandler({ agent: own, authorize });
}
