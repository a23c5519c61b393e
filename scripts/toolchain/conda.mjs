import { dirname } from "node:path";
import { cachePath, ensureCached } from "./cache.mjs";
import { findProgram, runQuietly } from "./programs.mjs";

const CLIENTS = ["micromamba", "mamba", "conda"];
const CHANNEL = ["--override-channels", "--channel", "conda-forge"];

let lastInstall = Promise.resolve();

/** A source that puts `packages` from conda-forge into the cache entry `entry`. */
export function fromCondaForge(entry, packages, seconds) {
  const client = CLIENTS.find((candidate) => findProgram(candidate));

  function create(directory) {
    return runQuietly(client, ["create", "--yes", "--quiet", "--prefix", directory, ...CHANNEL, ...packages]);
  }

  return {
    origin: "from conda-forge",
    destination: dirname(cachePath(entry)),
    seconds,
    obstacle: client ? undefined : `None of ${CLIENTS.join(", ")} is on your PATH.`,
    install: () => afterLastInstall(() => ensureCached(entry, create)),
  };
}

/** Installs take turns, since they share the client's own cache of packages. */
function afterLastInstall(install) {
  lastInstall = lastInstall.then(install, install);
  return lastInstall;
}
