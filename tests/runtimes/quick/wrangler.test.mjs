import { test } from "node:test";
import { assertForecast } from "../support/forecast.mjs";
import { bin, fixture, nodeVersion, startServer } from "../support/programs.mjs";

// wrangler does not run in Node 20.
const { path: node, skip } = nodeVersion(24);

test("an agent runs in workerd, through wrangler", { skip }, async (t) => {
  await assertForecast(t, async (baseURL) => {
    const freePorts = ["--ip=127.0.0.1", "--port=0", "--inspector-port=0"];
    const args = [bin("wrangler"), "dev", ...freePorts, `--var=PROVIDER_URL:${baseURL}`];
    const origin = await startServer(t, node, args, { cwd: fixture("wrangler") });
    return (await fetch(origin)).text();
  });
});
