import { test } from "node:test";
import { launchFirefox, pageOutput } from "../support/browser.mjs";
import { assertForecast } from "../support/forecast.mjs";
import { testPolicies } from "../support/policy.mjs";
import { project } from "../support/programs.mjs";
import { serveDirectory } from "../support/static-site.mjs";

test("in Firefox, an agent runs in a plain module script", async (t) => {
  const url = `${await serveDirectory(t, project)}/fixtures/plain/index.html`;
  await assertForecast(t, (baseURL) => pageOutput(url, baseURL, launchFirefox));
});

testPolicies("Firefox", launchFirefox);
