import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { PNG } from "../../support/given.mjs";

function openaiReply(item, text) {
  const message = { type: "message", content: [{ type: "output_text", text }] };
  return Response.json({ status: "completed", output: [item, message] });
}

export const EXAMPLES = {
  async "What happened in Oslo"(example) {
    const page = { type: "web_search_result", url: "https://news.test/oslo", title: "News" };
    const content = [
      { type: "server_tool_use", id: "s1", name: "web_search", input: { query: "Oslo" } },
      { type: "web_search_tool_result", tool_use_id: "s1", content: [page] },
      { type: "text", text: "It rained." },
    ];
    const replies = [Response.json({ content, stop_reason: "end_turn" })];
    const { printed, requests } = await example.inNode({ replies });

    assert.equal(printed, "Searched: { query: 'Oslo' }\nIt rained.\nNews: https://news.test/oslo\n");
    assert.equal(requests[0].body.tools[0].max_uses, 3);
  },

  async "Draw a fjord"(example) {
    const drawn = { type: "image_generation_call", id: "ig_1", result: PNG.toString("base64") };
    const { directory } = await example.inNode({ replies: [openaiReply(drawn, "")] });

    assert.deepEqual(await readFile(join(directory, "fjord.png")), PNG);
  },

  async "our rivals"(example) {
    const searched = openaiReply({ type: "file_search_call", id: "fs_1" }, "It is 90 kroner.");
    const replies = [searched, openaiReply({ type: "reasoning" }, "I cannot look that up.")];
    const { printed, requests } = await example.inNode({ replies });

    const offered = requests.map(({ body }) => body.tools.map(({ type }) => type));
    assert.deepEqual(offered, [["file_search", "web_search"], ["file_search"]]);
    assert.match(printed, /web_search was left out/);
  },
};
