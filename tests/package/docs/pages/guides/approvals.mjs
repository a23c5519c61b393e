import assert from "node:assert/strict";
import { stubProvider } from "../../../support/provider.mjs";
import { callsThenRepeats, textsSent } from "../../support/given.mjs";

const QUESTION = 'Allow pay {"to":"Ada","euros":900}?';

/** Loads the example anew, and returns what it asked. Without an `answer`, the user leaves at the question. */
async function visit(page, answer) {
  await page.reload();
  return page.evaluate(async (answer) => {
    const questions = [];
    const left = new Error("The user left.");
    globalThis.confirm = (question) => {
      questions.push(question);
      if (answer === undefined) throw left;
      return answer;
    };
    await import("/example.js").catch((error) => {
      if (error !== left) throw error;
    });
    return questions;
  }, answer);
}

export const EXAMPLES = {
  async "Pay Ada 900 euros"(example) {
    const { fetch, requests } = stubProvider(callsThenRepeats("pay", { to: "Ada", euros: 900 }));
    const page = await example.inChromium({ routes: { "/llm/v1/messages": fetch } });

    assert.deepEqual(await visit(page), [QUESTION]);
    assert.deepEqual(await visit(page, true), [QUESTION]);
    assert.deepEqual(await visit(page, true), []);
    assert.equal(requests.length, 2);
    assert.equal(textsSent(requests[1]).at(-1), "Sent 900 euros to Ada.");
  },

  async ask_user(example) {
    const { printed } = await example.inNode({
      replies: callsThenRepeats("ask_user", { question: "When?" }),
    });
    assert.equal(printed, "At seven.\n");
  },
};
