// The provider's side of fixtures/weather.js.

import assert from "node:assert/strict";
import { callReply, textReply } from "../../package/support/openai.mjs";
import { startProvider } from "../../package/support/provider.mjs";

/**
 * Starts a provider that calls the weather tool and then quotes its result. `ask(baseURL)` must run the
 * fixture's agent against it, and give the answer.
 */
export async function assertForecast(t, ask) {
  const { baseURL, requests } = await startProvider(t, [
    callReply({ id: "call_1", name: "weather", args: { city: "Tromsø" } }),
    ({ body }) => textReply("Forecast: ", body.messages.at(-1).content),
  ]);

  assert.equal(await ask(baseURL), "Forecast: Snow in Tromsø");
  assert.deepEqual(
    requests.map(({ body }) => body.messages.at(-1).role),
    ["user", "tool"],
  );
}
