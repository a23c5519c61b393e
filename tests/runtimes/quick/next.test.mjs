import assert from "node:assert/strict";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { before, test } from "node:test";
import { pageOutput } from "../support/browser.mjs";
import { askEndpoint } from "../support/chat.mjs";
import { assertForecast } from "../support/forecast.mjs";
import { bin, fixture, run, startServer } from "../support/programs.mjs";

const app = fixture("next");

before(async () => {
  // Its cache could take an earlier tarball for this one, as they have the same version.
  await rm(join(app, ".next"), { recursive: true, force: true });
  await run(bin("next"), ["build"], { cwd: app });
});

function startNext(t, baseURL) {
  const args = ["start", "--hostname=127.0.0.1", "--port=0"];
  return startServer(t, bin("next"), args, { cwd: app, env: { PROVIDER_URL: baseURL } });
}

test("an agent runs in a Next.js client component", async (t) => {
  await assertForecast(t, async (baseURL) => pageOutput(await startNext(t), baseURL));
});

for (const runtime of ["node", "edge"]) {
  test(`an agent runs in a Next.js route on the ${runtime} runtime`, async (t) => {
    await assertForecast(t, async (baseURL) => {
      const response = await fetch(`${await startNext(t, baseURL)}/${runtime}`);
      return response.text();
    });
  });
}

test("createHandler serves a chat as a Next.js route", async (t) => {
  await assertForecast(t, async (baseURL) => askEndpoint(`${await startNext(t, baseURL)}/chat`));
});

// `next start` lets an edge route compile bytes, which a real edge host forbids.
test("the edge route is built with both Wasm modules for its host to compile", async () => {
  const manifest = JSON.parse(await readFile(join(app, ".next/server/middleware-manifest.json"), "utf8"));
  assert.equal(manifest.functions["/edge/route"].wasm.length, 3);
});
