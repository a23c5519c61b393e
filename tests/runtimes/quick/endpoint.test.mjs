import { test } from "node:test";
import { askEndpoint } from "../support/chat.mjs";
import { assertForecast } from "../support/forecast.mjs";
import { bun, deno, fixture, startServer } from "../support/programs.mjs";

const SERVERS = {
  Deno: [deno, "run", "--allow-net=127.0.0.1", "--allow-env=PROVIDER_URL", fixture("chat/deno.js")],
  Bun: [bun, fixture("chat/bun.js")],
  Hono: [process.execPath, fixture("chat/hono.js")],
};

for (const [name, [command, ...args]] of Object.entries(SERVERS)) {
  test(`createHandler serves a chat under ${name}`, async (t) => {
    await assertForecast(t, async (baseURL) => {
      const origin = await startServer(t, command, args, { env: { PROVIDER_URL: baseURL } });
      return askEndpoint(`${origin}/chat`);
    });
  });
}
