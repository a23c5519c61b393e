// Provides the versions of Node that the package is tested in, whichever one runs the scripts.

import { join } from "node:path";
import { cachedBin, isCached } from "./cache.mjs";
import { fromCondaForge } from "./conda.mjs";
import { isCI, locateProgram } from "./programs.mjs";
import { provide } from "./requirement.mjs";
import { say } from "./status.mjs";

const MAJOR_VERSIONS = [20, 24];

/** A requirement for each version, with the `setting` that names it and the `path` that it has once it is met. */
export function nodeVersions(env) {
  return MAJOR_VERSIONS.map((major) => {
    const setting = `NODE_${major}`;
    const entry = `node-${major}`;
    const running = process.versions.node.startsWith(`${major}.`) ? process.execPath : undefined;
    const installed = locateProgram(setting, [], env) ?? running;
    return {
      name: `Node ${major}`,
      isMet: installed !== undefined || isCached(entry),
      setting,
      path: installed ?? join(cachedBin(entry), "node"),
      sources: [fromCondaForge(entry, [`nodejs=${major}`], 15)],
      advice: `Install it yourself, and set ${setting} to its path.`,
    };
  });
}

/** Extends `base` with NODE_20 and NODE_24, as full paths. Outside CI, one that cannot be had is left out. */
export async function withNodeVersions(base) {
  const env = { ...base };
  for (const node of nodeVersions(base)) {
    try {
      await provide(node);
      env[node.setting] = node.path;
    } catch (error) {
      if (isCI(env)) throw error;
      say(error.message);
    }
  }
  return env;
}
