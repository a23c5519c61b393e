import assert from "node:assert/strict";
import { Agent, AgentContext } from "agentfold";
import { memoryStore } from "agentfold/stores";
import { fileStore } from "agentfold/stores/file";
import { endpoint, talkTo } from "../../../support/endpoint.mjs";
import { calling, simpleTool } from "../../../support/tools.mjs";
import { deferred, never } from "../../../support/waiting.mjs";
import { callsThenRepeats, claudeSays, mountChat } from "../../support/given.mjs";

/** Leaves in `store` what a server that crashed while it waited for the model would. */
async function storeCrashedRun(store, id, input) {
  const asked = deferred();
  const model = {
    chat() {
      asked.resolve();
      return never();
    },
  };
  const crashed = memoryStore();
  const run = new Agent({ model }).run(input, { context: await AgentContext.open(crashed, id) });
  await asked.promise;
  await store.append(id, 0, await crashed.load(id));
  run.abort();
}

export const EXAMPLES = {
  async "createHandler({"(example) {
    const { handler } = await example.inNode({ replies: [claudeSays("Hello.")] });
    const chat = talkTo("ai-sdk", "http://localhost/chat", (url, init) => handler(new Request(url, init)));

    await chat.client().say("Hi");
    assert.deepEqual((await chat.reload()).lines(), ["user: Hi", "assistant: Hello."]);
  },

  async addToolApprovalResponse(example) {
    const replies = callsThenRepeats("refund", { order: "A1" });
    const { handler } = await example.earlier("handler.ts").inNode({ replies });
    await storeCrashedRun(fileStore("./conversations"), '["demo","chat"]', "Refund A1");
    const paths = ["", "/chat/changes", "/chat/stream", "/chat/stop"];
    const routes = Object.fromEntries(paths.map((path) => [`/api/chat${path}`, handler]));
    const page = await example.inChromium({ main: mountChat("chat.tsx"), routes });

    await page.getByRole("button", { name: "Continue" }).click();
    await page.getByText('Allow refund {"order":"A1"}?').waitFor();
    const stopped = page.waitForResponse("**/stop");
    await page.getByRole("button", { name: "Stop" }).click();
    assert.equal((await stopped).status(), 204);
    await page.reload();
    await page.getByRole("button", { name: "Approve" }).click();
    await page.getByText("Refunded").waitFor();
    assert.deepEqual(await page.locator("p").allTextContents(), ["Refund A1", "Refunded order A1."]);

    await page.getByLabel("Message").fill("Refund it again");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Deny" }).click();
    await page.getByText("This call was denied").waitFor();
  },

  async RunEnding(example) {
    const finished = deferred();
    function search(_, { progress, cite }) {
      cite({ url: "https://help.test/", title: "Help" });
      progress("Searching");
      return finished.promise;
    }
    const tools = [simpleTool("search", search)];
    const options = { authorize: () => ({ owner: "demo" }) };
    const { handler } = endpoint("ai-sdk", [calling("search")], { tools, maxSteps: 1 }, options);
    const main = `
      import { useChat } from "@ai-sdk/react";
      import { createElement } from "react";
      import { createRoot } from "react-dom/client";
      import { Reply } from "./example.tsx";

      function Chat() {
        const { messages, sendMessage } = useChat();
        if (messages.length > 0) return createElement(Reply, { message: messages.at(-1) });
        return createElement("button", { onClick: () => sendMessage({ text: "Help" }) }, "Ask");
      }
      createRoot(document.body.appendChild(document.createElement("div"))).render(createElement(Chat));`;
    const page = await example.inChromium({ main, routes: { "/api/chat": handler } });

    await page.getByRole("button").click();
    await page.getByText("Searching").waitFor();
    finished.resolve("Found");
    await page.getByText("The agent ran out of steps.").waitFor();
    assert.equal(await page.getByRole("link", { name: "Help" }).getAttribute("href"), "https://help.test/");
    assert.equal(await page.getByText("Searching").count(), 0);
  },
};
