import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { temporaryDirectory } from "../../package/support/directory.mjs";
import { pageOutput } from "../support/browser.mjs";
import { assertForecast } from "../support/forecast.mjs";
import { bin, fixture, project, run, startServer } from "../support/programs.mjs";
import { serveDirectory } from "../support/static-site.mjs";

const PLACES = { "a page": fixture("page"), "a Web Worker": fixture("worker") };

const BUILDS = {
  async Vite(source, output) {
    await run(bin("vite"), ["build", source, `--outDir=${output}`]);
  },
  async webpack(source, output) {
    await run(bin("webpack"), [join(source, "main.js"), "--mode=production", `--output-path=${output}`]);
    await copyFile(join(source, "index.html"), join(output, "index.html"));
  },
  async esbuild(source, output) {
    // It does not follow `new Worker`, so each script is an entry point.
    const scripts = join(source, "*.js");
    await run(bin("esbuild"), [scripts, "--bundle", "--format=esm", "--minify", `--outdir=${output}`]);
    await copyFile(join(source, "index.html"), join(output, "index.html"));
  },
};

for (const [place, source] of Object.entries(PLACES)) {
  for (const [bundler, build] of Object.entries(BUILDS)) {
    test(`an agent runs in ${place} that ${bundler} built`, async (t) => {
      const output = await temporaryDirectory(t);
      await build(source, output);
      const origin = await serveDirectory(t, output);
      await assertForecast(t, (baseURL) => pageOutput(`${origin}/index.html`, baseURL));
    });
  }

  test(`an agent runs in ${place} on Vite's development server`, async (t) => {
    // Without --force, Vite would serve its cached copy of an earlier tarball.
    const origin = await startServer(t, bin("vite"), [source, "--force", "--host=127.0.0.1", "--port=0"]);
    await assertForecast(t, (baseURL) => pageOutput(origin, baseURL));
  });
}

test("an agent runs in a plain module script, with no bundler", async (t) => {
  const origin = await serveDirectory(t, project);
  await assertForecast(t, (baseURL) => pageOutput(`${origin}/fixtures/plain/index.html`, baseURL));
});
