// Each bundler's production build of a fixture's page, with no configuration file.

import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { temporaryDirectory } from "../../package/support/directory.mjs";
import { bin, fixture, run } from "./programs.mjs";
import { serveDirectory } from "./static-site.mjs";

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

export const BUNDLERS = Object.keys(BUILDS);

/** Builds the fixture `name`, and serves it with `headers` until the test `t` ends. Gives the page's URL. */
export async function serveBuild(t, bundler, name, headers) {
  const output = await temporaryDirectory(t);
  await BUILDS[bundler](fixture(name), output);
  return `${await serveDirectory(t, output, headers)}/index.html`;
}
