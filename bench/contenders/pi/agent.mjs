import { Agent } from "@earendil-works/pi-agent-core";
import { API_KEY, MODEL, SYSTEM, WORK } from "../settings.mjs";

const ZERO = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function createWith(api, streamSimple, { baseURL, execute }) {
  const model = {
    id: MODEL,
    name: MODEL,
    api,
    provider: "mock",
    baseUrl: baseURL,
    reasoning: false,
    input: ["text"],
    cost: ZERO,
    contextWindow: 1e8,
    maxTokens: 32_000,
  };
  const work = {
    ...WORK,
    label: WORK.name,
    execute: async (_id, args) => ({ content: [{ type: "text", text: await execute(args) }], details: {} }),
  };
  const streamFn = (model, context, options) =>
    streamSimple(model, context, { ...options, apiKey: API_KEY, maxRetries: 0 });

  return async ({ messages, onText, onPartial }) => {
    const history = messages.slice(0, -1).map((message) => toPiMessage(message, model));
    // pi's Agent holds one conversation, so each run needs its own.
    const agent = new Agent({
      initialState: { systemPrompt: SYSTEM, model, tools: [work], messages: history },
      streamFn,
    });
    agent.subscribe(({ assistantMessageEvent: event }) => {
      if (event?.type === "text_delta") onText(event.delta);
      else if (event?.type === "toolcall_delta")
        onPartial?.(event.partial.content[event.contentIndex].arguments);
    });
    await agent.prompt(messages.at(-1).content);
    if (agent.state.errorMessage) throw new Error(agent.state.errorMessage);
  };
}

function toPiMessage({ role, content }, model) {
  if (role === "user") return { role, content, timestamp: 0 };
  return {
    role,
    content: [{ type: "text", text: content }],
    api: model.api,
    provider: model.provider,
    model: model.id,
    usage: { ...ZERO, totalTokens: 0, cost: { ...ZERO, total: 0 } },
    stopReason: "stop",
    timestamp: 0,
  };
}
