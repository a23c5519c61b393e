import { Agent, AgentContext, type Message, type Tool, ToolRegistry } from "agentfold";
import { fromModelMessages, fromTools, toModelMessages } from "agentfold/ai-sdk";
import { fromOpenAIMessages, toOpenAIMessages } from "agentfold/openai";
import { dynamicTool, jsonSchema, type ModelMessage, type ToolSet, tool, type UIMessage } from "ai";
import type { ChatCompletionMessage, ChatCompletionMessageParam } from "openai/resources";
import { z } from "zod";
import { expectType } from "./expect-type.js";

declare const modelMessages: ModelMessage[];
declare const uiMessages: UIMessage[];
declare const requestMessages: readonly ChatCompletionMessageParam[];
declare const responseMessage: ChatCompletionMessage;
declare const toolSet: ToolSet;

const context = new AgentContext(fromModelMessages(modelMessages));
expectType(fromModelMessages([{ role: "user", content: "Hi", providerOptions: {} }])).toBe<Message[]>();
// @ts-expect-error: these need convertToModelMessages first
fromModelMessages(uiMessages);
// @ts-expect-error: these are OpenAI's
fromModelMessages(requestMessages);

expectType(fromOpenAIMessages([...requestMessages, responseMessage])).toBe<Message[]>();
fromOpenAIMessages([{ role: "tool", tool_call_id: "1", content: "Rain" }, responseMessage]);

export const forAiSdk: ModelMessage[] = toModelMessages(context.messages, { allowScopes: ["pii"] });
export const forOpenAI: ChatCompletionMessageParam[] = toOpenAIMessages(context.messages, {
  reasoningField: "reasoning_content",
});
fromModelMessages(toModelMessages(context.messages));
fromOpenAIMessages(toOpenAIMessages(context.messages));

// A project that emits declarations can export these without naming their types.
export const inferredForAiSdk = toModelMessages(context.messages);
export const inferredForOpenAI = toOpenAIMessages(context.messages);

const weather = tool({
  inputSchema: z.object({ city: z.string() }),
  contextSchema: z.object({ unit: z.string() }),
  needsApproval: ({ city }) => city === "Oslo",
  async *execute({ city }, { context }) {
    yield { city, unit: context.unit };
  },
  toModelOutput: ({ output }) => ({ type: "text", value: output.city }),
});
const tools = fromTools({
  weather,
  ask: tool({ inputSchema: jsonSchema<{ question: string }>({}), outputSchema: z.string() }),
  dynamic: dynamicTool({ inputSchema: z.object({}), execute: async () => 1 }),
  inline: tool({
    inputSchema: z.object({ n: z.number() }),
    execute: ({ n }) => expectType(n).toBe<number>(),
  }),
});
expectType(tools).toBe<Tool[]>();
new Agent({ model: "large", tools: [...tools, ...fromTools(toolSet)] });
for (const converted of tools) new ToolRegistry().register(converted);

interface NamedTools {
  weather: typeof weather;
}
declare const namedTools: NamedTools;
fromTools(namedTools);

// @ts-expect-error: a tool needs a name, so it goes in a record
fromTools(weather);

const ofVersion5 = { inputSchema: z.object({}), toModelOutput: (output: { city: string }) => output.city };
fromTools({ ofVersion5 }, { sdkVersion: 5 });
// @ts-expect-error: without sdkVersion, toModelOutput would get an object that holds the result
fromTools({ ofVersion5 });
