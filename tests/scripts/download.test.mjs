import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { download } from "../../scripts/toolchain/download.mjs";
import { temporaryDirectory } from "./temporary-directory.mjs";

const CONTENT = "weights";
const sha256 = createHash("sha256").update(CONTENT).digest("hex");

async function serve(t, respond) {
  const server = createServer((_request, response) => respond(response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/file`;
}

async function assertLeavesNothing(url, options, message) {
  const directory = temporaryDirectory();
  await assert.rejects(download(url, join(directory, "file"), options), message);
  assert.deepEqual(await readdir(directory), []);
}

test("a whole download is saved", async (t) => {
  const destination = join(temporaryDirectory(), "file");
  await download(await serve(t, (response) => response.end(CONTENT)), destination, { sha256 });
  assert.equal(await readFile(destination, "utf8"), CONTENT);
});

test("a download with other content leaves no file", async (t) => {
  const url = await serve(t, (response) => response.end("a login page"));
  await assertLeavesNothing(url, { sha256 }, /its SHA-256 is/);
});

test("a download that is cut off leaves no file, even with no checksum", async (t) => {
  const url = await serve(t, (response) => {
    response.writeHead(200, { "content-length": 100 }).write(CONTENT, () => response.destroy());
  });
  await assertLeavesNothing(url, {}, /Could not download/);
});

test("a refusal is reported with its status", async (t) => {
  const url = await serve(t, (response) => response.writeHead(404).end());
  await assertLeavesNothing(url, {}, /answered 404/);
});

test("a server that never answers is given up on", async (t) => {
  const url = await serve(t, () => {});
  await assertLeavesNothing(url, { silenceMs: 50 }, /the server sent nothing/);
});

test("a server that stops sending is given up on", async (t) => {
  const url = await serve(t, (response) => response.write(CONTENT));
  await assertLeavesNothing(url, { silenceMs: 500 }, /the server sent nothing/);
});
