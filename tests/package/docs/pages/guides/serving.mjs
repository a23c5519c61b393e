import assert from "node:assert/strict";
import { talkTo } from "../../../support/endpoint.mjs";
import { stubProvider } from "../../../support/provider.mjs";
import { callsThenRepeats, claudeSays } from "../../support/given.mjs";

function mount(fileName) {
  return `
    import { createElement } from "react";
    import { createRoot } from "react-dom/client";
    import { Chat } from "./${fileName}";

    const container = document.body.appendChild(document.createElement("div"));
    createRoot(container).render(createElement(Chat, { id: "chat" }));`;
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
    const page = await example.inChromium({ main: mount("chat.tsx"), routes: { "/api/chat": handler } });
    const approve = page.getByRole("button", { name: "Approve" });
    await page.waitForLoadState("networkidle");

    const answered = page.waitForResponse((response) => response.request().method() === "POST");
    await page.getByLabel("Message").fill("Refund A1");
    await page.keyboard.press("Enter");
    await approve.waitFor();
    await (await answered).finished();
    await page.reload();
    await approve.click();
    await page.getByText("Refunded").waitFor();

    assert.deepEqual(await page.locator("p").allTextContents(), ["Refund A1", "Refunded order A1."]);
  },

  async "chatTransport(agent"(example) {
    const routes = { "/llm/v1/messages": stubProvider([claudeSays("Good day.")]).fetch };
    const page = await example.inChromium({ main: mount("example.tsx"), routes });
    await page.getByRole("button").click();
    await page.getByText("Good day.").waitFor();

    assert.deepEqual(await page.locator("p").allTextContents(), ["Hello", "Good day."]);
  },
};
