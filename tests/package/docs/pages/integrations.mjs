import assert from "node:assert/strict";
import { trace } from "@opentelemetry/api";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { Agent, ModelRegistry } from "agentfold";
import { testModel } from "agentfold/testing";
import { fromMastra } from "../../../../examples/mastra/adapter.mjs";
import { aiSdkClient } from "../../support/chat-clients.mjs";
import { offering, startServer, textResult } from "../../support/mcp.mjs";
import { stubProvider } from "../../support/provider.mjs";
import { sseEvent, sseResponse } from "../../support/sse.mjs";
import { calling } from "../../support/tools.mjs";
import { agentAnswering, answering, apiKey } from "../support/given.mjs";

/** The Responses API's stream, in as much detail as the AI SDK's provider asks for. */
function responsesReply(text) {
  const item = { type: "message", id: "msg_1" };
  const events = [
    { type: "response.output_item.added", output_index: 0, item },
    { type: "response.output_text.delta", item_id: item.id, delta: text },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { usage: { input_tokens: 3, output_tokens: 2 } } },
  ];
  return sseResponse(events.map((event) => sseEvent(event, event.type)));
}

/** What the adapter reads of a Mastra agent. The stage `slow-runtimes` runs the adapter on a real one. */
const mastraAgent = {
  stream: async ([question]) => ({
    fullStream: [{ type: "text-delta", payload: { text: `${question.content} Three.` } }],
    totalUsage: { inputTokens: 3, outputTokens: 2 },
  }),
};

export const EXAMPLES = {
  async "mcpTools(client"(example, t) {
    const read = { name: "read", annotations: { readOnlyHint: true }, run: () => textResult("A note") };
    const serverUrl = await startServer(t, offering([read, { name: "write" }]));
    const given = { Agent, serverUrl, model: testModel([calling("files_read", "files_write")]) };
    const { agent, client } = await example.inNode({ given, read: ["agent", "client"] });
    const { context, pending } = await agent.run("Go").result;
    await client.close();

    assert.equal(context.messages.at(-1).content, "A note");
    const waiting = pending.map(({ name }) => name);
    assert.deepEqual(waiting, ["files_write"]);
  },

  async "fromLanguageModel("(example, t) {
    // The provider's package reads it.
    process.env.OPENAI_API_KEY = apiKey;
    t.after(() => delete process.env.OPENAI_API_KEY);
    const { fetch, requests } = stubProvider([responsesReply("Hello.")]);
    const given = { Agent, ModelRegistry, fetch };
    const { agent, models } = await example.inNode({ given, read: ["agent", "models"] });

    assert.equal((await agent.run("Hi").result).text, "Hello.");
    assert.equal(requests[0].body.store, false);
    assert.equal(models.get("smart").limits.concurrency, 4);
  },

  async "fromMastra("(example) {
    const given = { Agent, ModelRegistry, fromMastra, mastraAgent };
    const { text } = await example.inNode({ given, read: ["text"] });
    assert.equal(text, "How many lamps are in stock? Three.");
  },

  async "chatTransport(agent"(example) {
    const useChat = ({ transport }) => aiSdkClient({ transport }).chat;
    const given = { agent: agentAnswering("Hello."), useChat };
    const { messages, sendMessage } = await example.inNode({ given, read: ["messages", "sendMessage"] });
    await sendMessage({ text: "Hi" });

    assert.equal(messages.at(-1).parts.at(-1).text, "Hello.");
  },

  async "traced("(example, t) {
    const exporter = new InMemorySpanExporter();
    const spanProcessors = [new SimpleSpanProcessor(exporter)];
    trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors }));
    t.after(() => trace.disable());
    const given = { Agent, model: answering("Hello."), tools: [] };
    const { agent } = await example.inNode({ given, read: ["agent"] });
    await agent.run("Hi").result;

    assert.equal(exporter.getFinishedSpans().at(-1).name, "invoke_agent guide");
  },
};
