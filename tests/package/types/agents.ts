import { Agent, AgentContext, AgentError, type Message, type RunResult, userMessage } from "agentfold";
import { init, Agent as SlimAgent } from "agentfold/slim";
import { expectType } from "./expect-type.js";

const model = { protocol: "openai-compat", model: "large-1", fetch } as const;

const agent = new Agent<{ user: string }>({
  model,
  hooks: {
    beforeRun: ({ messages }) => expectType(messages).toBe<Message[]>(),
    beforeStep: async ({ step }) => (step > 3 ? { stop: true } : undefined),
    beforeTool({ deps }) {
      if (deps.user !== "root") return { deny: "Not allowed" };
    },
  },
});

using context = new AgentContext([userMessage("Hello")]);
const run = agent.run("Hi", { context, deps: { user: "Ada" }, maxSteps: 3 });
expectType(await run.result).toBe<RunResult>();

for await (const event of run) {
  if (event.type === "text_delta") expectType(event.content).toBe<string>();
  if (event.type === "tool_result") expectType(event.isError).toBe<boolean>();
  if (event.type === "error") expectType(event.error).toBe<AgentError>();
  // @ts-expect-error: only some events have content
  event.content;
}

expectType(SlimAgent).toBe<typeof Agent>();
await init(new URL("https://app.example/agentfold.wasm"));

// @ts-expect-error: an agent needs a model
new Agent({});
// @ts-expect-error: there is no such option
new Agent({ model, maxStep: 3 });
// @ts-expect-error: there is no such protocol
new Agent({ model: { protocol: "smtp", model: "large-1" } });
// @ts-expect-error: deps are of the agent's type
agent.run("Hi", { deps: { user: 7 } });
// @ts-expect-error: only an agent has a name
agent.run("Hi", { name: "other" });
// @ts-expect-error: a tool message names its call
context.add({ role: "tool", content: "Rain" });
// @ts-expect-error: there is no such code
new AgentError("teapot", "Short and stout");
// @ts-expect-error: internals are not declared
context.$held;
