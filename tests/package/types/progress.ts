import {
  Agent,
  type AgentEvent,
  type Run,
  type Source,
  type ToolCallContext,
  tool,
  type WatchableRun,
} from "agentfold";
import { sequence } from "agentfold/workflow";
import { z } from "zod";
import { expectType } from "./expect-type.js";

const named = {
  name: "search",
  description: "Searches the web",
  parameters: z.object({ query: z.string() }),
};

const search = tool({
  ...named,
  allowScopes: ["public"],
  ifNotCleared: "ask",
  execute({ query }, { progress, cite, label, conversationId }) {
    expectType(conversationId).toBe<string | undefined>();
    label("untrusted", "web");
    progress({ query });
    cite({ url: "https://docs.example", title: undefined });
    // @ts-expect-error: a source is an object
    cite("https://docs.example");
    // @ts-expect-error: a scope is a string
    label(7);
  },
});

const crawl = tool({
  ...named,
  async *execute({ query }, { deps, cite }: ToolCallContext<{ user: string }>) {
    expectType(query).toBe<string>();
    cite({ id: deps.user });
    yield { pages: 1 };
    return "Done";
  },
});

// @ts-expect-error: a call that is not cleared is denied or asked about
tool({ ...named, ifNotCleared: "allow" });
// @ts-expect-error: allowScopes is a list
tool({ ...named, allowScopes: "public" });

const agent = new Agent({ model: "large", tools: [search, crawl], output: z.number() });
agent.asTool({ name: "research", description: "Researches", allowScopes: [], ifNotCleared: "deny" });

const run = agent.run("Hi");
expectType(run).toBe<WatchableRun<number>>();
run satisfies Run<number>;
expectType(sequence(agent).run("Hi").watch()).toBe<AsyncIterable<AgentEvent<number>>>();

for await (const event of run.watch()) {
  if (event.type === "tool_progress") expectType(event.data).toBe<unknown>();
  if (event.type === "source") expectType(event.source).toBe<Source>();
  if (event.type === "approval_request") expectType(event.scopes).toBe<string[] | undefined>();
  if (event.type === "done") expectType(event.result.blocked).toBe<true | undefined>();
  if (event.type === "done") expectType(event.result.output).toBe<number | undefined>();
}
