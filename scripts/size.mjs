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

/** The exports that are the main entry, or no code. */
const OTHER_EXPORTS = [".", "./slim", "./agentfold.wasm", "./package.json"];

export function gzippedSize(bytes) {
  return gzipSync(bytes, { level: 9 }).length;
}

/** Measures the package that is installed in `project`, with that folder's esbuild. */
export async function measureSizes(project) {
  const corePath = requireIn(project).resolve("agentfold/agentfold.wasm");
  const wasm = await readFile(corePath);
  return {
    default: await bundledSize(project, ["agentfold"]),
    slim: (await bundledSize(project, ["agentfold/slim"])) + gzippedSize(wasm),
    search: gzippedSize(await readFile(join(dirname(corePath), "memory", "search.wasm"))),
  };
}

/** What each sub-path adds to a bundle that has the main entry, as `[name, bytes]`. */
export async function measureSubPaths(project) {
  const { exports } = requireIn(project)("agentfold/package.json");
  const paths = Object.keys(exports).filter((path) => !OTHER_EXPORTS.includes(path));
  const main = await bundledSize(project, ["agentfold"]);
  const sizes = [];
  for (const path of paths) {
    const name = `agentfold${path.slice(1)}`;
    sizes.push([name, (await bundledSize(project, ["agentfold", name])) - main]);
  }
  return sizes;
}

async function bundledSize(project, entries) {
  const { outputFiles } = await requireIn(project)("esbuild").build({
    stdin: {
      // Every export is kept, so nothing is shaken out.
      contents: entries.map((entry) => `export * from "${entry}";`).join("\n"),
      resolveDir: join(root, project),
    },
    bundle: true,
    minify: true,
    format: "esm",
    platform: "browser",
    external: ["node:*", "react", "@opentelemetry/api"],
    write: false,
  });
  return gzippedSize(outputFiles[0].contents);
}

function requireIn(project) {
  return createRequire(join(root, project, "package.json"));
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
