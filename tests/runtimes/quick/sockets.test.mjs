// Each runtime's own WebSocket takes headers in a way that no standard has.

import assert from "node:assert/strict";
import { test } from "node:test";
import { says } from "../../package/support/responses.mjs";
import { startResponses } from "../../package/support/responses-server.mjs";
import { bun, deno, fixture, nodeVersion, run } from "../support/programs.mjs";

const script = fixture("socket.js");
const [node20, node24] = [nodeVersion(20), nodeVersion(24)];

const RUNTIMES = [
  { name: "Node 24", command: node24.path, args: [], skip: node24.skip },
  { name: "Deno", command: deno, args: ["run", "--allow-net=127.0.0.1"] },
  { name: "Bun", command: bun, args: [] },
];

for (const { name, command, args, skip } of RUNTIMES) {
  test(`the WebSocket of ${name} sends the key, and follows no redirect`, { skip }, async (t) => {
    const server = await startResponses(t, [says("Hello")]);
    assert.equal(await run(command, [...args, script, server.baseURL]), "Hello");
    assert.equal(server.sockets[0].headers.authorization, "Bearer secret");

    const headers = { location: `${server.baseURL}/responses` };
    const moved = await startResponses(t, [], () => ({ status: 307, headers }));
    assert.match(await run(command, [...args, script, moved.baseURL]), /redirect/);
    assert.deepEqual([server.sockets.length, server.log], [1, []]);
  });
}

test("Node 20 is told that it needs a WebSocket class", { skip: node20.skip }, async (t) => {
  const { baseURL } = await startResponses(t, []);
  assert.match(await run(node20.path, [script, baseURL]), /no WebSocket.*"ws"/);
});
