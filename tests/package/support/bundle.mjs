// Bundles a fixture as a user's build would, with the installed package.

import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const TESTS = dirname(dirname(fileURLToPath(import.meta.url)));

/** From a file outside these tests, such as an example, the package's name would lead to the checkout. */
const installedPackage = {
  name: "installed-package",
  setup(bundler) {
    bundler.onResolve({ filter: /^agentfold/ }, ({ path, kind, resolveDir }) =>
      resolveDir.startsWith(TESTS) ? undefined : bundler.resolve(path, { kind, resolveDir: TESTS }),
    );
  },
};

/** Gives the bytes of each output by its name: "main.js", and any Wasm file that it imports. */
export async function bundle(fixture, options) {
  const { outputFiles } = await build({
    entryPoints: { main: fileURLToPath(fixture) },
    bundle: true,
    format: "esm",
    // Before ES2022, so that a top-level await in the package is an error.
    target: "es2021",
    loader: { ".wasm": "copy" },
    assetNames: "[name]",
    outdir: "unwritten",
    write: false,
    plugins: [installedPackage],
    ...options,
  });
  return Object.fromEntries(outputFiles.map(({ path, contents }) => [basename(path), contents]));
}
