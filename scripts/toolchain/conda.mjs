import { join } from "node:path";
import { cachePath, ensureCached, isCached } from "./cache.mjs";
import { findProgram, runQuietly } from "./programs.mjs";

const CLIENTS = ["micromamba", "mamba", "conda"];

/**
 * Gives the `bin` directory of the cache entry `name`, which holds `packages` from conda-forge.
 * Undefined if there is no conda client or it fails, so that the caller can try another source.
 */
export async function fromCondaForge(name, packages) {
  const bin = join(cachePath(name), "bin");
  if (isCached(name)) return bin;

  const client = CLIENTS.find((candidate) => findProgram(candidate));
  if (!client) return undefined;

  try {
    await ensureCached(name, `${packages.join(" and ")} from conda-forge`, (directory) => {
      const channel = ["--override-channels", "--channel", "conda-forge"];
      return runQuietly(client, ["create", "--yes", "--prefix", directory, ...channel, ...packages]);
    });
    return bin;
  } catch (error) {
    console.error(error.message);
    return undefined;
  }
}
