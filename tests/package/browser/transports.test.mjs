import assert from "node:assert/strict";
import { test } from "node:test";
import { openFixture } from "../support/chromium.mjs";
import { skip } from "../support/outside-data.mjs";
import { echoes, midway, recordedReply, says } from "../support/responses.mjs";
import { BREAK, startResponses } from "../support/responses-server.mjs";
import { deferred, eventually, never, within } from "../support/waiting.mjs";

const FIXTURE = new URL("fixtures/transports.mjs", import.meta.url);

test("transports in a page", async (t) => {
  const page = await openFixture(t, FIXTURE);
  const call = (name, model) => page.evaluate(([name, model]) => app[name](model), [name, model]);

  await t.test("a socket to a path needs no key, and carries the site's cookies", async (t) => {
    const server = await startResponses(t, echoes);
    await page.evaluate((href) => {
      document.head.append(Object.assign(document.createElement("base"), { href }));
    }, server.baseURL);
    await page.context().addCookies([{ name: "session", value: "ada", url: page.url() }]);

    assert.deepEqual(await call("ask", { over: "socket", baseURL: "/v1" }), { text: "Hi" });
    const [socket] = server.sockets;
    assert.equal(socket.headers.cookie, "session=ada");
    assert.deepEqual(
      server.requests.map(({ body }) => body.input.length),
      [1, 1],
    );
    await within(socket.closed, "the socket to close");
  });

  await t.test("a socket with a key fails, says why, and sends nothing", async (t) => {
    const server = await startResponses(t, echoes);
    const { code, message } = await call("ask", {
      over: "socket",
      baseURL: server.baseURL,
      apiKey: "secret",
    });

    assert.equal(code, "invalid_config");
    assert.match(message, /cannot send headers.*authorization.*In a page/);
    assert.deepEqual([server.sockets, server.log], [[], []]);
  });

  await t.test("a recorded reply is read over a socket and in the background", { skip }, async (t) => {
    const { events, expected } = recordedReply("stateless-reasoning-tool-stream-2");
    const { baseURL } = await startResponses(t, [events, midway(events, BREAK)]);

    assert.deepEqual(await call("ask", { over: "socket", baseURL }), { text: expected.text });
    assert.deepEqual(await call("ask", { over: "polling", baseURL }), { text: expected.text });
  });

  await t.test("an abort cancels a background response", async (t) => {
    const server = await startResponses(t, [midway(says("Hel", "lo"), never())]);
    await call("abortOnText", { over: "polling", baseURL: server.baseURL, apiKey: "secret" });
    assert.deepEqual(server.statuses, ["cancelled"]);
  });

  await t.test("a reloaded page resumes its background response", async (t) => {
    const rest = deferred();
    const server = await startResponses(t, [midway(says("Hel", "lo"), rest.promise)]);
    const model = { over: "polling", baseURL: server.baseURL, apiKey: "secret" };
    await call("begin", model);
    await eventually(
      async () => (await call("storedRecords")).join().includes("resp_"),
      "the id to be stored",
    );
    await page.reload();
    rest.resolve();

    assert.equal(await call("resume", model), "Hello");
    assert.deepEqual(
      server.log.filter((line) => line.startsWith("POST")),
      ["POST /v1/responses"],
    );
  });
});
