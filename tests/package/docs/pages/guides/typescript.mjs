import assert from "node:assert/strict";
import { Agent, ToolRegistry, tool } from "agentfold";
import { transform } from "esbuild";
import { claudeCalls, claudeSays, textsSent } from "../../support/given.mjs";
import { examplesOn } from "../../support/manual.mjs";

const replies = () => [claudeCalls("total_spent", {}), claudeSays('{"answer":"49 dollars"}')];

/** Node imports the page's named blocks as JavaScript. */
async function compiledFiles() {
  const files = {};
  for (const { fileName, code } of examplesOn("docs/guides/typescript.md")) {
    files[fileName.replace(/ts$/, "js")] = (await transform(code, { loader: "ts" })).code;
  }
  return files;
}

export const SUPPORTING_FILES = ["support.ts"];

export const EXAMPLES = {
  async "withTypes<Deps>()"(example) {
    const typed = await example.inNode();
    assert.deepEqual([typed.Agent, typed.tool, typed.ToolRegistry], [Agent, tool, ToolRegistry]);
  },

  async "output?.answer"(example) {
    const { printed, requests } = await example.inNode({ files: await compiledFiles(), replies: replies() });

    assert.equal(textsSent(requests[1]).at(-1), '{"cents":4900}');
    assert.equal(printed, "49 dollars\n");
  },

  async "totalSpent.execute("(example) {
    const { total } = await example.inNode({ files: await compiledFiles(), read: ["total"] });
    assert.deepEqual(total, { cents: 4900 });
  },

  async "Total.parse("(example) {
    const { printed } = await example.inNode({ files: await compiledFiles(), replies: replies() });
    assert.equal(printed, "49\n");
  },
};
