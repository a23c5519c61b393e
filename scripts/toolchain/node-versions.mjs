// Provides the versions of Node that the package is tested in, whichever one runs the scripts.

import { join } from "node:path";
import { fromCondaForge } from "./conda.mjs";
import { isCI, locateProgram } from "./programs.mjs";

const MAJOR_VERSIONS = [20, 24];

/** Extends `base` with NODE_20 and NODE_24, as full paths. Outside CI, one that cannot be had is left out. */
export async function withNodeVersions(base) {
  const env = { ...base };
  for (const major of MAJOR_VERSIONS) {
    const setting = `NODE_${major}`;
    const path = locateProgram(setting, [], env) ?? (await provideNode(major));
    if (path) env[setting] = path;
    else if (isCI(env)) throw new Error(`These tests need Node ${major}. Set ${setting} to its path.`);
  }
  return env;
}

async function provideNode(major) {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  const bin = await fromCondaForge(`node-${major}`, [`nodejs=${major}`]);
  return bin && join(bin, "node");
}
