// Bundles a fixture as a user's build would, with the installed package.

import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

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
    ...options,
  });
  return Object.fromEntries(outputFiles.map(({ path, contents }) => [basename(path), contents]));
}
