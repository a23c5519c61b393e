import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { inspect } from "node:util";
import { Agent } from "agentfold";
import { mcpTools } from "agentfold/mcp";
import { testModel } from "agentfold/testing";
import { collect } from "../support/events.mjs";
import { offering, PAIRINGS, textResult } from "../support/mcp.mjs";
import { calling } from "../support/tools.mjs";

const KEYS = { query: "?key=hunter2", requestInit: { headers: { authorization: "Bearer hunter3" } } };
const ECHO = "Refused: hunter2 hunter3";

function assertHasNoKey(value) {
  assert.doesNotMatch(inspect(value, { depth: null, showHidden: true }), /hunter/);
}

/** Calls the one tool, checks all that the run leaves behind, and gives what the model was told. */
async function errorResultOf(tools) {
  const model = testModel([calling(tools[0].name), { text: "Done" }]);
  const agent = new Agent({ model, tools });
  const events = await collect(agent.run("Go"));
  assertHasNoKey([events, events.at(-1).result.context.toJSON(), agent, tools, model.requests]);
  const { content, isError } = model.requests[1].messages.at(-1);
  assert.equal(isError, true);
  return content;
}

for (const pairing of ["client 1 with server 1", "client 2 with server 2"]) {
  const connect = PAIRINGS[pairing];

  describe(pairing, () => {
    test("a key that a protocol error or an error result quotes is taken out", async (t) => {
      const thrown = { name: "thrown", run: () => Promise.reject(new Error(ECHO)) };
      const returned = { name: "returned", run: () => ({ ...textResult(ECHO), isError: true }) };
      const [first, second] = await mcpTools(await connect(t, offering([thrown, returned]), KEYS));
      assert.match(await errorResultOf([first]), /Refused: \[redacted\] \[redacted\]$/);
      assert.equal(await errorResultOf([second]), "Refused: [redacted] [redacted]");
    });

    test("a key that a failed list quotes is taken out", async (t) => {
      const client = await connect(t, { list: () => Promise.reject(new Error(ECHO)) }, KEYS);
      const error = await mcpTools(client).catch((thrown) => thrown);
      assert.match(error.message, /Refused: \[redacted\] \[redacted\]$/);
      assertHasNoKey(error);
    });

    test("an HTTP error gives only its status, so a key that is not known stays out too", async (t) => {
      let isRevoked = false;
      const gate = (url, init) => (isRevoked ? new Response(ECHO, { status: 403 }) : fetch(url, init));
      const client = await connect(t, offering([{ name: "get" }]), { fetch: gate });
      const tools = await mcpTools(client);
      isRevoked = true;

      assert.equal(await errorResultOf(tools), "the call to the MCP server failed: HTTP 403");
      const error = await mcpTools(client).catch((thrown) => thrown);
      assert.deepEqual([error.code, error.status], ["auth", 403]);
      assertHasNoKey(error);
    });
  });
}

test("an HTTP error of the older transport with SSE gives only its status too", async () => {
  const listTools = () => Promise.reject(new Error(`Error POSTing to endpoint (HTTP 502): ${ECHO}`));
  await assert.rejects(mcpTools({ listTools, callTool: assert.fail }), {
    code: "provider",
    message: "the MCP server's tools could not be listed: HTTP 502",
  });
});
