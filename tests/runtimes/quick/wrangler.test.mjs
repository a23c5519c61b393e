import assert from "node:assert/strict";
import { cp, readdir, symlink } from "node:fs/promises";
import { extname, join } from "node:path";
import { test } from "node:test";
import { temporaryDirectory } from "../../package/support/directory.mjs";
import { assertForecast } from "../support/forecast.mjs";
import { bin, fixture, nodeVersion, project, run, startServer } from "../support/programs.mjs";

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

test("the support chat passes a dry run of its deployment", { skip }, async (t) => {
  // This is the copy that users get, and it imports the package that is installed here.
  const cwd = await temporaryDirectory(t);
  await cp(join(project, "node_modules/agentfold/examples/support-chat"), cwd, { recursive: true });
  await symlink(join(project, "node_modules"), join(cwd, "node_modules"));

  const printed = await run(node, [bin("wrangler"), "deploy", "--dry-run", "--outdir=upload"], { cwd });

  assert.match(printed, /env\.CONVERSATIONS \(Conversation\)\s+Durable Object/);
  assert.match(printed, /env\.SPENDING \(Spending\)\s+Durable Object/);
  assert.ok((await readdir(join(cwd, "dist"))).includes("index.html"));
  const uploaded = await readdir(join(cwd, "upload"));
  assert.equal(uploaded.filter((name) => extname(name) === ".wasm").length, 1);
});
