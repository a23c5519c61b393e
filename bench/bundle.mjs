// Bundles into dist/, as a user's build would.

import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { OTHER_BUILD, otherBuildPlugin } from "./against.mjs";

const BENCH = import.meta.dirname;

const TARGETS = {
  browser: { platform: "browser" },
  // As wrangler resolves imports.
  workerd: { platform: "browser", conditions: ["workerd", "worker"] },
};

/** xsai imports these on demand, for schema libraries that are not used here. */
const OPTIONAL_PEERS = ["effect", "sury", "@valibot/to-json-schema"];

const bundles = new Map();

/** Gives the path of the bundle. Any Wasm file that it imports is beside it. */
export function bundleContender(name, protocol, target) {
  const forProtocol = `contenders/${name}/${protocol}.mjs`;
  return bundle(existsSync(join(BENCH, forProtocol)) ? forProtocol : `contenders/${name}.mjs`, target);
}

/** As `bundleContender`, for one of agentfold's contenders with the build that `--against` names. */
export function bundleOtherBuild(name, target) {
  const directory = join(BENCH, "dist", target, OTHER_BUILD, name);
  return writeOnce(`contenders/${name}.mjs`, target, directory, [otherBuildPlugin]);
}

/** Bundles `entry`, a path within this folder, once. */
export function bundle(entry, target) {
  return writeOnce(entry, target, join(BENCH, "dist", target, entry.replace(".mjs", "")), []);
}

function writeOnce(entry, target, directory, plugins) {
  if (!bundles.has(directory)) bundles.set(directory, write(entry, target, directory, plugins));
  return bundles.get(directory);
}

async function write(entry, target, directory, plugins) {
  await rm(directory, { recursive: true, force: true });
  const outfile = join(directory, "bundle.mjs");
  await build({
    ...TARGETS[target],
    entryPoints: [join(BENCH, entry)],
    outfile,
    bundle: true,
    minify: true,
    format: "esm",
    legalComments: "none",
    loader: { ".wasm": "copy" },
    assetNames: "[name]",
    external: [...OPTIONAL_PEERS, "./contender.mjs"],
    plugins,
    logLevel: "error",
  });
  return outfile;
}
