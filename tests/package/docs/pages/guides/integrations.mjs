import assert from "node:assert/strict";
import { trace } from "@opentelemetry/api";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { callBlock, claudeReply, textBlock } from "../../../support/ai-sdk.mjs";
import { offering, startServer, textResult } from "../../../support/mcp.mjs";
import { stubProvider } from "../../../support/provider.mjs";
import { sseEvent, sseResponse } from "../../../support/sse.mjs";
import { claudeSays } from "../../support/given.mjs";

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

export const EXAMPLES = {
  async "mcpTools(client"(example, t) {
    const read = { name: "read", annotations: { readOnlyHint: true }, run: () => textResult("A note") };
    const server = await startServer(t, offering([read, { name: "write" }]));
    const calls = [callBlock("call_1", "files_read", "{}"), callBlock("call_2", "files_write", "{}")];
    const provider = stubProvider([claudeReply(calls, { reason: "tool_use" })]);
    const realFetch = globalThis.fetch;
    const fetch = (url, init) =>
      new URL(url).host === "mcp.example.com" ? realFetch(server, init) : provider.fetch(url, init);
    const { pending } = await example.inNode({ globals: { fetch }, read: ["pending"] });

    const waiting = pending.map(({ name }) => name);
    assert.deepEqual(waiting, ["files_write"]);
  },

  async "fromLanguageModel(openai"(example) {
    const { printed, requests } = await example.inNode({ replies: [responsesReply("Sognefjord.")] });

    assert.equal(printed, "Sognefjord.\n");
    assert.equal(requests[0].body.store, false);
  },

  async providerTools(example) {
    const page = {
      type: "web_search_result",
      url: "https://example.com/roads",
      title: "Roads",
      encrypted_content: "x",
    };
    const blocks = [
      [{ type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} }],
      [{ type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: [page] }],
      textBlock("Yes."),
    ];
    const { printed, requests } = await example.inNode({ replies: [claudeReply(blocks)] });

    assert.match(printed, /^web_search running\n.*web_search completed\nhttps:\/\/example.com\/roads\n$/s);
    assert.equal(requests[0].body.tools[0].max_uses, 3);
  },

  async "traced("(example, t) {
    const exporter = new InMemorySpanExporter();
    const spanProcessors = [new SimpleSpanProcessor(exporter)];
    trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors }));
    t.after(() => trace.disable());
    await example.inNode({ replies: [claudeSays("Glomma.")] });

    assert.equal(exporter.getFinishedSpans().at(-1).name, "invoke_agent guide");
  },
};
