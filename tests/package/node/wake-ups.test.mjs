import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "agentfold";
import { testModel } from "agentfold/testing";
import { parallel } from "agentfold/workflow";
import { calling, simpleTool } from "../support/tools.mjs";
import { within } from "../support/waiting.mjs";

const LONGEST_GAP = 8;

/** A function that ends `microtasks` later than one that does not wait. */
function endingAfter(microtasks) {
  return async () => {
    for (let count = 0; count < microtasks; count++) await undefined;
    return microtasks;
  };
}

test("a workflow notices both of two steps that end a few microtasks apart", async () => {
  for (let gap = 0; gap <= LONGEST_GAP; gap++) {
    const run = parallel({ first: endingAfter(0), second: endingAfter(gap) }).run(null);
    const { output } = await within(run.result, `steps ${gap} microtasks apart`);
    assert.deepEqual(output, { first: 0, second: gap });
  }
});

test("an agent notices both of two tools that end a few microtasks apart", async () => {
  for (let gap = 0; gap <= LONGEST_GAP; gap++) {
    const model = testModel([calling("first", "second"), { text: "Done." }]);
    const tools = [simpleTool("first", endingAfter(0)), simpleTool("second", endingAfter(gap))];
    const run = new Agent({ model, tools }).run("Go.");
    const { text } = await within(run.result, `tools ${gap} microtasks apart`).finally(() => run.abort());
    assert.equal(text, "Done.");
  }
});
