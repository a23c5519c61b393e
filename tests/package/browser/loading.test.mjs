import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { bundle } from "../support/bundle.mjs";
import { openFixture } from "../support/chromium.mjs";

const wasm = await readFile(new URL(import.meta.resolve("agentfold/agentfold.wasm")));

const ENTRIES = {
  main: { fixture: new URL("fixtures/inline.mjs", import.meta.url) },
  slim: { fixture: new URL("fixtures/slim.mjs", import.meta.url), files: { "agentfold.wasm": wasm } },
};

for (const [name, { fixture, files }] of Object.entries(ENTRIES)) {
  async function outputUnder(t, policy) {
    const page = await openFixture(t, fixture, { files, headers: { "content-security-policy": policy } });
    return page.textContent("output");
  }

  test(`the ${name} entry runs under a policy that allows Wasm and forbids eval`, async (t) => {
    assert.equal(await outputUnder(t, "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'"), "Hello");
  });

  test(`under a policy that forbids Wasm, the ${name} entry names 'wasm-unsafe-eval'`, async (t) => {
    assert.match(await outputUnder(t, "default-src 'self'"), /^invalid_config: .*'wasm-unsafe-eval'/);
  });
}

test("a bundle of the main entry is one file, and one of the slim entry holds no binary", async () => {
  const main = await bundle(ENTRIES.main.fixture, { platform: "browser" });
  const slim = await bundle(ENTRIES.slim.fixture, { platform: "browser" });

  assert.deepEqual(Object.keys(main), ["main.js"]);
  assert.ok(main["main.js"].length - slim["main.js"].length > wasm.length);
});

test("an agent runs in a Web Worker", async (t) => {
  const page = await openFixture(t, new URL("fixtures/library.mjs", import.meta.url), {
    files: {
      "worker.js": `
        import { Agent, testModel } from "/main.js";
        postMessage((await new Agent({ model: testModel([{ text: "Hello" }]) }).run("Hi").result).text);`,
    },
  });
  const text = await page.evaluate(() => {
    const worker = new Worker("/worker.js", { type: "module" });
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(message));
    });
  });
  assert.equal(text, "Hello");
});
