import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { temporaryDirectory } from "./temporary-directory.mjs";

// The modules read this setting when they are loaded.
process.env.AGENTFOLD_CACHE = temporaryDirectory();
const { cachedBin, isCached } = await import("../../scripts/toolchain/cache.mjs");
const { fromRelease } = await import("../../scripts/toolchain/release.mjs");
const { wasmBindgen } = await import("../../scripts/toolchain/wasm-bindgen.mjs");

const MACHINE = `${process.platform}-${process.arch}`;
const RELEASE = { repository: "maker/tool", tag: "v1.2.3", programs: ["tool"], version: "1.2.3" };

/** An archive of one folder, which holds the program `tool`. */
function archiveOf(script) {
  const cwd = temporaryDirectory();
  mkdirSync(join(cwd, "tool-v1.2.3"));
  writeFileSync(join(cwd, "tool-v1.2.3", "tool"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return execFileSync("tar", ["-czf", "-", "tool-v1.2.3"], { cwd });
}

function stubFetch(t, respond) {
  return t.mock.method(globalThis, "fetch", respond).mock;
}

function install(entry, sha256) {
  const archives = { [MACHINE]: { file: "tool.tar.gz", sha256 } };
  return fromRelease(entry, { ...RELEASE, archives }).install();
}

async function assertRefused(message, sha256) {
  const entry = randomUUID();
  await assert.rejects(install(entry, sha256), message);
  assert.equal(isCached(entry), false);
}

test("a release is unpacked into its entry's bin directory", async (t) => {
  const archive = archiveOf("echo tool 1.2.3");
  const fetched = stubFetch(t, async () => new Response(archive));
  await install("tool", createHash("sha256").update(archive).digest("hex"));

  const [url] = fetched.calls[0].arguments;
  assert.equal(url, "https://github.com/maker/tool/releases/download/v1.2.3/tool.tar.gz");
  assert.deepEqual(readdirSync(cachedBin("tool")), ["tool"]);
  assert.equal(isCached("tool"), true);
});

test("a release that is not there is refused", async (t) => {
  stubFetch(t, async () => new Response(null, { status: 404 }));
  await assertRefused(/answered 404/);
});

test("a release with another checksum is refused", async (t) => {
  stubFetch(t, async () => new Response(archiveOf("echo tool 1.2.3")));
  await assertRefused(/its SHA-256 is/, "0".repeat(64));
});

test("a release that is no archive is refused", async (t) => {
  stubFetch(t, async () => new Response("a login page"));
  await assertRefused(/`tar .*` failed/);
});

test("a release of another version is refused", async (t) => {
  stubFetch(t, async () => new Response(archiveOf("echo tool 1.2.4")));
  await assertRefused(/version 1\.2\.4, not 1\.2\.3/);
});

test("a release that does not run is refused", async (t) => {
  stubFetch(t, async () => new Response(archiveOf("exit 127")));
  await assertRefused(/does not run/);
});

test("a host that stays silent is given up on", async (t) => {
  stubFetch(t, async (_url, { signal }) => {
    await once(signal, "abort");
    throw signal.reason;
  });
  await assertRefused(/sent nothing for 5 seconds/);
});

test("a release with no archive for this machine is not tried", () => {
  const { obstacle } = fromRelease("tool", { ...RELEASE, archives: {} });
  assert.equal(obstacle, `No release is known for ${MACHINE}.`);
});

test("the release of wasm-bindgen is pinned at the version in Cargo.lock", () => {
  const [first] = wasmBindgen(process.env).sources;
  assert.equal(first.origin, "from GitHub", "Update the release in scripts/toolchain/wasm-bindgen.mjs.");
});
