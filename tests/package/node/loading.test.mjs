import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { test } from "node:test";
import * as main from "agentfold";
import * as slim from "agentfold/slim";
import { runProgram } from "../support/program.mjs";
import { serve } from "../support/server.mjs";

const require = createRequire(import.meta.url);
const WASM_PATH = require.resolve("agentfold/agentfold.wasm");

test("the package needs no other, and has no init", () => {
  assert.equal(require("agentfold/package.json").dependencies, undefined);
  assert.equal("init" in main, false);
});

test("the slim entry has the same API, and init", () => {
  assert.deepEqual(Object.keys(slim).sort(), [...Object.keys(main), "init"].sort());
});

for (const kind of ["string", "URL", "Response", "bytes", "Module"]) {
  test(`the slim entry loads from a ${kind}, and runs a tool that was defined before`, async (t) => {
    async function program({ kind, url }) {
      const { Agent, init, tool } = await import("agentfold/slim");
      const { testModel } = await import("agentfold/testing");
      const ping = tool({ name: "ping", description: "Pings", parameters: {}, execute: () => "pong" });
      const bytes = await (await fetch(url)).arrayBuffer();
      const sources = { string: url, URL: new URL(url), Response: new Response(bytes), bytes };
      await init(sources[kind] ?? new WebAssembly.Module(bytes));

      const model = testModel([{ toolCalls: [{ name: "ping", args: {} }] }, { text: "Done" }]);
      const { context } = await new Agent({ model, tools: [ping] }).run("Go").result;
      console.log(context.messages[2].content);
    }
    const url = await serve(t, async () => new Response(await readFile(WASM_PATH)));
    assert.equal((await runProgram(program, { kind, url })).stdout, "pong\n");
  });
}

test("before init, the slim entry says what is missing", async () => {
  async function program() {
    const { Agent } = await import("agentfold/slim");
    const { testModel } = await import("agentfold/testing");
    new Agent({ model: testModel([]) });
  }
  await assert.rejects(runProgram(program), { stderr: /AgentError: .*await init\(/ });
});

test("after an init with the wrong source, the right one still loads", async (t) => {
  async function program({ missingURL, path }) {
    const { readFile } = await import("node:fs/promises");
    const { init } = await import("agentfold/slim");
    const otherModule = Buffer.from("\0asm\x01\0\0\0");
    for (const source of [missingURL, Buffer.from("<!doctype html>"), otherModule, await readFile(path)]) {
      console.log(
        await init(source).then(
          () => "loaded",
          (error) => error.code,
        ),
      );
    }
  }
  const missingURL = await serve(t, () => new Response("Not found", { status: 404 }));
  const { stdout } = await runProgram(program, { missingURL, path: WASM_PATH });
  assert.deepEqual(stdout.trim().split("\n"), [...Array(3).fill("invalid_config"), "loaded"]);
});

test("a binary of another version is refused, even if it has the same functions", async () => {
  async function program({ path }) {
    const { readFile } = await import("node:fs/promises");
    const { init } = await import("agentfold/slim");
    const text = await readFile(path, "latin1");
    const stale = text.replaceAll(/agentfold-[0-9a-f]{8}/g, "agentfold-00000000");
    await init(Buffer.from(stale, "latin1"));
  }
  const stderr = /AgentError: .*not the agentfold\.wasm of this version/;
  await assert.rejects(runProgram(program, { path: WASM_PATH }), { stderr });
});
