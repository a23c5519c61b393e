// What the manual says of Content Security Policy, as tests for any browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { textReply } from "../../package/support/openai.mjs";
import { startProvider } from "../../package/support/provider.mjs";
import { pageOutput } from "./browser.mjs";
import { serveBuild } from "./bundlers.mjs";
import { assertForecast } from "./forecast.mjs";

const ALLOW_WASM = "script-src 'self' 'wasm-unsafe-eval'";

export function testPolicies(browser, launch) {
  async function outputUnder(t, directives, name, baseURL) {
    const headers = { "content-security-policy": ["default-src 'self'", ...directives].join("; ") };
    return pageOutput(await serveBuild(t, "esbuild", name, headers), baseURL, launch);
  }

  for (const name of ["page", "worker"]) {
    test(`in ${browser}, a ${name} runs under a policy that allows Wasm and the provider`, async (t) => {
      await assertForecast(t, (baseURL) => {
        return outputUnder(t, [ALLOW_WASM, `connect-src ${new URL(baseURL).origin}`], name, baseURL);
      });
    });
  }

  test(`in ${browser}, a policy that forbids Wasm gives an error that names the remedy`, async (t) => {
    const { baseURL } = await startProvider(t, [textReply("Hello")]);
    await assert.rejects(outputUnder(t, [], "page", baseURL), /add 'wasm-unsafe-eval' to its script-src/);
  });

  test(`in ${browser}, a policy that leaves out the provider fails the run, and nothing is sent`, async (t) => {
    const { baseURL, requests } = await startProvider(t, [textReply("Hello")]);
    await assert.rejects(outputUnder(t, [ALLOW_WASM], "page", baseURL), /could not reach/);
    assert.deepEqual(requests, []);
  });
}
