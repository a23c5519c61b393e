// What the package costs a page, in bytes, minified and gzipped.

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "./toolchain/paths.mjs";

/** By their keys in wasm-pack.toml's `size-budget`. */
export const SIZE_TITLES = {
  default: "The default entry for browsers, Wasm included",
  slim: "`slim` and the `.wasm` file",
  search: "The Wasm module of `agentfold/memory`",
};

export function gzippedSize(bytes) {
  return gzipSync(bytes, { level: 9 }).length;
}

/** Measures the package that is installed in `project`, with that folder's esbuild. */
export async function measureSizes(project) {
  const directory = join(root, project);
  const require = createRequire(join(directory, "package.json"));

  async function bundledSize(entry) {
    const { outputFiles } = await require("esbuild").build({
      // Every export is kept, so nothing is shaken out.
      stdin: { contents: `export * from "${entry}";`, resolveDir: directory },
      bundle: true,
      minify: true,
      format: "esm",
      platform: "browser",
      write: false,
    });
    return gzippedSize(outputFiles[0].contents);
  }

  const corePath = require.resolve("agentfold/agentfold.wasm");
  const wasm = await readFile(corePath);
  return {
    default: await bundledSize("agentfold"),
    slim: (await bundledSize("agentfold/slim")) + gzippedSize(wasm),
    search: gzippedSize(await readFile(join(dirname(corePath), "memory", "search.wasm"))),
  };
}

/** Reports each size, and throws if any is over its budget or has none. */
export function checkSizes(sizes, budget, report = console.log) {
  const problems = [];
  for (const [key, title] of Object.entries(SIZE_TITLES)) {
    if (typeof budget?.[key] !== "number") throw new Error(`wasm-pack.toml has no size-budget.${key}.`);
    report(`${title}: ${withCommas(sizes[key])} of ${withCommas(budget[key])} bytes`);
    const excess = sizes[key] - budget[key];
    if (excess > 0) problems.push(`Over size-budget.${key} by ${withCommas(excess)} bytes.`);
  }
  if (problems.length > 0) throw new Error(problems.join("\n"));
}

function withCommas(number) {
  return number.toLocaleString("en");
}
