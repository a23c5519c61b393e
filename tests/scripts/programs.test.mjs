import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { runQuietly } from "../../scripts/toolchain/programs.mjs";
import { startScript } from "./script.mjs";

test("a quiet command that succeeds prints nothing", async () => {
  async function main() {
    const { runQuietly } = await import("./scripts/toolchain/programs.mjs");
    await runQuietly("sh", ["-c", "echo chatter; echo warning >&2"]);
  }
  assert.deepEqual(await startScript(main).ended, { code: 0, signal: null, stdout: "", stderr: "" });
});

test("a quiet command that fails has all its output in the error", async () => {
  await assert.rejects(runQuietly("sh", ["-c", "seq 50000; echo broken >&2; exit 3"]), ({ message }) => {
    assert.match(message, /failed with exit code 3/);
    assert.match(message, /^1$/m);
    assert.match(message, /^50000$/m);
    assert.match(message, /broken$/m);
    return true;
  });
});

test("a quiet command that is missing is named", async () => {
  await assert.rejects(runQuietly("no-such-installer", []), /no-such-installer was not found/);
});

/** Runs a command whose own child stays connected to `port`, beside a task that fails on any input. */
async function compileBesideDownload(port) {
  const { once } = await import("node:events");
  const { runCommand } = await import("./scripts/command.mjs");
  const { runQuietly } = await import("./scripts/toolchain/programs.mjs");

  function compile() {
    const connect = `net.connect(${port}, "127.0.0.1")`;
    return runQuietly("sh", ["-c", '"$0" --eval "$1" & wait', process.execPath, connect]);
  }

  async function download() {
    await once(process.stdin, "data");
    throw new Error("the download failed");
  }

  await runCommand(() => Promise.all([compile(), download()]));
}

/** `compilerEnded` resolves when the innermost process is gone. */
async function startCompiling(t) {
  const server = createServer().listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const script = startScript(compileBesideDownload, server.address().port);
  const [socket] = await once(server, "connection");
  return { ...script, compilerEnded: once(socket.resume(), "close") };
}

test("a failure beside a quiet command is reported at once, and stops all that the command started", async (t) => {
  const { child, ended, compilerEnded } = await startCompiling(t);
  child.stdin.write("fail");
  const { code, stderr } = await ended;
  assert.equal(code, 1);
  assert.equal(stderr, "Error: the download failed\n");
  await compilerEnded;
});

test("an interruption stops all that a quiet command started", async (t) => {
  const { child, ended, compilerEnded } = await startCompiling(t);
  child.kill("SIGINT");
  const { signal, stderr } = await ended;
  assert.equal(signal, "SIGINT");
  assert.equal(stderr, "");
  await compilerEnded;
});
