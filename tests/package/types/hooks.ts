import {
  Agent,
  AgentContext,
  type AgentHooks,
  type AgentOptions,
  type Hooks,
  type Message,
  type RunChange,
  type Usage,
} from "agentfold";
import { chatTransport } from "agentfold/ai-sdk";
import { sequence } from "agentfold/workflow";
import { expectType } from "./expect-type.js";

interface Deps {
  user: string;
}

const model = "large";
const logging: Hooks = { afterRun: ({ signal }) => expectType(signal).toBe<AbortSignal | undefined>() };
const guard: AgentHooks<Deps> = {
  beforeRun({ signal, deps }): RunChange | undefined {
    expectType(signal).toBe<AbortSignal>();
    return deps.user ? undefined : { block: "Please sign in." };
  },
};

// Hooks that are written in place get their types, in an array too.
const agent = new Agent<Deps>({
  model,
  hooks: [
    logging,
    guard,
    {
      beforeRun({ messages, signal, deps, conversationId }) {
        expectType(messages).toBe<Message[]>();
        expectType(signal).toBe<AbortSignal>();
        expectType(deps).toBe<Deps>();
        expectType(conversationId).toBe<string | undefined>();
        return { sources: [{ url: "https://docs.example" }] };
      },
      async beforeStep({ toolNames }) {
        expectType(toolNames).toBe<string[]>();
        return { toolChoice: "none", extraMessages: [{ role: "user", content: "Be brief." }] };
      },
    },
    {
      transformText: () =>
        new TransformStream({
          transform(text, controller) {
            expectType(text).toBe<string>();
            controller.enqueue(text.toUpperCase());
          },
        }),
      onUsage({ id, usage, deps }) {
        expectType(id).toBe<string>();
        expectType(usage).toBe<Usage>();
        expectType(deps).toBe<Deps>();
      },
    },
  ],
});

new Agent({ model, hooks: { beforeTool: ({ signal }) => signal.throwIfAborted() } });
agent.run("Hi", { hooks: [{ afterTool: ({ signal }) => signal.throwIfAborted() }] });
agent.resume(new AgentContext(), { hooks: { afterRun: ({ signal }) => signal.aborted } });
chatTransport(agent, { hooks: [{ afterRun: ({ signal, deps }) => signal.aborted || deps.user }] });
sequence(agent).run("Hi", { hooks: [{ onUsage: ({ usage }) => expectType(usage).toBe<Usage>() }] });

const inferred = new Agent({ model, hooks: [guard] });
expectType(inferred).toBe<Agent<Deps>>();

const options: AgentOptions<Deps> = { model, hooks: [logging, guard, { afterRun: ({ deps }) => deps.user }] };
new Agent(options);
new Agent({ model, hooks: [logging, guard] as const });

// @ts-expect-error: block is the text of the answer
new Agent({ model, hooks: [{ beforeRun: () => ({ block: true }) }] });
// @ts-expect-error: there is no such hook
new Agent({ model, hooks: [{ beforeReply() {} }] });
// @ts-expect-error: transformText returns a stream
new Agent({ model, hooks: { transformText: () => "redacted" } });
// @ts-expect-error: the stream gives text
new Agent({ model, hooks: { transformText: () => new TextEncoderStream() } });
// @ts-expect-error: a workflow has only onUsage
sequence(agent).run("Hi", { hooks: { beforeRun() {} } });
