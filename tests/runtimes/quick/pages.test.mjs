import { test } from "node:test";
import { pageOutput } from "../support/browser.mjs";
import { BUNDLERS, serveBuild } from "../support/bundlers.mjs";
import { assertForecast } from "../support/forecast.mjs";
import { bin, fixture, project, startServer } from "../support/programs.mjs";
import { serveDirectory } from "../support/static-site.mjs";

// esbuild does not follow `new URL` to the binary.
const PAGES = [
  { name: "page", place: "in a page", bundlers: BUNDLERS },
  { name: "worker", place: "in a Web Worker", bundlers: BUNDLERS },
  { name: "slim", place: "on the slim entry", bundlers: ["Vite", "webpack"] },
];

for (const { name, place, bundlers } of PAGES) {
  for (const bundler of bundlers) {
    test(`an agent runs ${place}, built by ${bundler}`, async (t) => {
      const url = await serveBuild(t, bundler, name);
      await assertForecast(t, (baseURL) => pageOutput(url, baseURL));
    });
  }

  test(`an agent runs ${place}, from Vite's development server`, async (t) => {
    // Without --force, Vite would serve its cached copy of an earlier tarball.
    const args = [fixture(name), "--force", "--host=127.0.0.1", "--port=0"];
    const origin = await startServer(t, bin("vite"), args);
    await assertForecast(t, (baseURL) => pageOutput(origin, baseURL));
  });
}

test("an agent runs in a plain module script, with no bundler", async (t) => {
  const origin = await serveDirectory(t, project);
  await assertForecast(t, (baseURL) => pageOutput(`${origin}/fixtures/plain/index.html`, baseURL));
});
