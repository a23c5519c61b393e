// Two server processes on one Postgres database.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { talkTo } from "../support/endpoint.mjs";
import { startPostgres } from "../support/postgres.mjs";
import { serve } from "../support/server.mjs";
import { aborted, deferred, eventually } from "../support/waiting.mjs";

const SERVER = fileURLToPath(new URL("fixtures/postgres-server.mjs", import.meta.url));

async function startServer(t, database, service) {
  const child = spawn(process.execPath, [SERVER, database, service], { stdio: ["ignore", "pipe", "ignore"] });
  const kill = () => child.kill("SIGKILL");
  t.after(kill);
  const [origin] = await once(createInterface({ input: child.stdout }), "line");
  return { ...talkTo("ai-sdk", origin), kill };
}

test("two servers share one database", async (t) => {
  /** Each call of a tool, which ends when the test resolves it. */
  const calls = [];
  const service = await serve(t, async (request) => {
    const call = { name: new URL(request.url).pathname.slice(1), signal: request.signal, ...deferred() };
    calls.push(call);
    return new Response(await call.promise);
  });
  const nextCall = () => eventually(() => calls.shift(), "a tool to be called");
  const database = await startPostgres(t);
  const [first, second] = await Promise.all([1, 2].map(() => startServer(t, database, service)));

  await t.test("an approval that is sent to both runs once", async () => {
    await first.client({ id: "both" }).say("pay");
    const tabs = [await first.reload("both"), await second.reload("both")];
    const deciding = tabs.map((tab) => tab.decide(true));
    await Promise.race(deciding);
    (await nextCall()).resolve("Paid.");
    await Promise.all(deciding);
    assert.deepEqual([calls, tabs.flatMap((tab) => tab.errors).length], [[], 1]);
    assert.deepEqual((await second.reload("both")).lines(), [
      "user: pay",
      "pay {} = Paid.",
      "assistant: Done.",
    ]);
  });

  await t.test("a client that rejoins on the other sees each step as it is stored", async () => {
    const saying = first.client({ id: "live" }).say("read write");
    const read = await nextCall();
    const user = await second.reload("live");
    const rejoined = user.rejoin();
    await eventually(() => user.chat.status === "streaming", "the stream");
    read.resolve("Read.");
    await eventually(() => user.lines().at(-1) === "write {}", "the second step");
    (await nextCall()).resolve("Written.");
    await Promise.all([saying, rejoined]);
    assert.deepEqual(user.lines().slice(1), ["read {} = Read.", "write {} = Written.", "assistant: Done."]);
  });

  await t.test("a stop that reaches the other ends the run", async () => {
    const saying = first.client({ id: "stopped" }).say("write");
    const { signal } = await nextCall();
    assert.equal((await second.call("POST", "/stopped/stop")).status, 204);
    assert.equal((await second.history("stopped")).status, "idle");
    await Promise.all([saying, aborted(signal)]);
  });

  await t.test("a run whose server was killed is continued by the other", async () => {
    const saying = first.client({ id: "killed" }).say("write read");
    (await nextCall()).resolve("Written.");
    await nextCall();
    assert.equal((await second.history("killed")).status, "running");
    first.kill();
    await saying;
    await eventually(
      async () => (await second.history("killed")).status === "interrupted",
      "the lock to lapse",
    );

    const user = await second.reload("killed");
    const continued = user.chat.sendMessage();
    (await nextCall()).resolve("Read.");
    await continued;
    assert.deepEqual(user.lines().slice(1), ["write {} = Written.", "read {} = Read.", "assistant: Done."]);
  });
});
