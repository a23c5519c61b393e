import { test } from "node:test";
import { temporaryDirectory } from "../../package/support/directory.mjs";
import { launchFirefox, pageOutput } from "../support/browser.mjs";
import { assertForecast } from "../support/forecast.mjs";
import { bin, fixture, project, run } from "../support/programs.mjs";
import { serveDirectory } from "../support/static-site.mjs";

test("an agent runs in a page in Firefox", async (t) => {
  const url = `${await serveDirectory(t, project)}/fixtures/plain/index.html`;
  await assertForecast(t, (baseURL) => pageOutput(url, baseURL, launchFirefox));
});

test("an agent runs in a Web Worker in Firefox", async (t) => {
  const output = await temporaryDirectory(t);
  await run(bin("vite"), ["build", fixture("worker"), `--outDir=${output}`]);
  const url = `${await serveDirectory(t, output)}/index.html`;
  await assertForecast(t, (baseURL) => pageOutput(url, baseURL, launchFirefox));
});
