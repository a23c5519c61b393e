import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { openPage } from "../support/chromium.mjs";
import { callReply, DONE, deltaEvent, errorReply, finishEvent } from "../support/openai.mjs";
import { startProvider } from "../support/provider.mjs";
import { sseResponse } from "../support/sse.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

const SERVER = fileURLToPath(new URL("../../../www/serve.mjs", import.meta.url));
const INSTALLED_BUILD = fileURLToPath(new URL(".", import.meta.resolve("agentfold/agentfold.wasm")));

async function servePlayground(t) {
  const args = [SERVER, "--port=0", `--build=${INSTALLED_BUILD}`];
  const server = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  for await (const line of createInterface({ input: server.stdout })) return line.match(/http:\S+/)[0];
  throw new Error("The playground's server did not start.");
}

async function ask(t, provider) {
  const page = await openPage(t, await servePlayground(t));
  await page.getByLabel("Base URL").fill(provider.baseURL);
  await page.getByLabel("Model").fill("small-1");
  await page.getByLabel("API key").fill("page-key");
  await page.getByLabel("Question").fill("What is 6 times 7, plus 19?");
  await page.getByRole("button", { name: "Run" }).click();
  return page;
}

test("the playground runs its tool, and shows the answer as text while it streams", async (t) => {
  const seen = deferred();
  const provider = await startProvider(t, [
    callReply({ id: "call_1", name: "calculator", args: { expression: "6 * 7 + 19" } }),
    sseResponse([
      deltaEvent({ content: "It is " }),
      seen.promise,
      deltaEvent({ content: "<b>61</b>." }),
      finishEvent("stop"),
      DONE,
    ]),
  ]);
  const page = await ask(t, provider);
  seen.resolve(await page.getByText("It is").waitFor());
  await page.getByText("completed").waitFor();

  assert.equal(
    await page.getByRole("log").textContent(),
    'calculator({"expression":"6 * 7 + 19"})\n→ 61\nIt is <b>61</b>.\n',
  );
  const [{ headers, body }] = provider.requests;
  assert.equal(headers.authorization, "Bearer page-key");
  assert.equal(body.model, "small-1");
  assert.equal(body.messages.at(-1).content, "What is 6 times 7, plus 19?");
});

test("the playground shows a failure with its code, and can run again", async (t) => {
  const page = await ask(t, await startProvider(t, [errorReply(401, "Incorrect API key")]));
  assert.match(await page.getByText("auth:").textContent(), /Incorrect API key/);
  assert.equal(await page.getByRole("button", { name: "Run" }).isEnabled(), true);
});

test("the playground's Stop button closes the connection", async (t) => {
  const provider = await startProvider(t, [sseResponse([deltaEvent({ content: "It is " }), never()])]);
  const page = await ask(t, provider);
  await page.getByText("It is").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();

  assert.match(await page.getByText("aborted").textContent(), /^aborted/);
  await aborted(provider.requests[0].signal);
});
