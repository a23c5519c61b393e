import { join } from "node:path";
import { test } from "node:test";
import { temporaryDirectory } from "../../package/support/directory.mjs";
import { assertForecast } from "../support/forecast.mjs";
import { bin, bun, deno, fixture, nodeVersion, run } from "../support/programs.mjs";

const script = fixture("script.js");

for (const major of [20, 24]) {
  const { path: node, skip } = nodeVersion(major);
  test(`an agent runs in Node ${major}`, { skip }, async (t) => {
    await assertForecast(t, (baseURL) => run(node, [script, baseURL]));
  });
}

test("an agent runs in Deno, with no permission but the network", async (t) => {
  await assertForecast(t, (baseURL) => run(deno, ["run", "--allow-net=127.0.0.1", script, baseURL]));
});

test("an agent runs in Bun", async (t) => {
  await assertForecast(t, (baseURL) => run(bun, [script, baseURL]));
});

// These bundles run far from node_modules, as they would once deployed.

test("an agent runs in esbuild's bundle for Node", async (t) => {
  const bundle = join(await temporaryDirectory(t), "main.cjs");
  await run(bin("esbuild"), [script, "--bundle", "--platform=node", `--outfile=${bundle}`]);
  await assertForecast(t, (baseURL) => run(process.execPath, [bundle, baseURL]));
});

test("an agent runs in webpack's bundle for Node", async (t) => {
  const output = await temporaryDirectory(t);
  await run(bin("webpack"), [script, "--mode=production", "--target=node", `--output-path=${output}`]);
  await assertForecast(t, (baseURL) => run(process.execPath, [join(output, "main.js"), baseURL]));
});

test("an agent runs in Bun's bundle for Bun", async (t) => {
  const bundle = join(await temporaryDirectory(t), "main.js");
  await run(bun, ["build", script, "--target=bun", `--outfile=${bundle}`]);
  await assertForecast(t, (baseURL) => run(bun, [bundle, baseURL]));
});
