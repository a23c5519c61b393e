import { ensureCached } from "./cache.mjs";
import { cacheDirectory } from "./paths.mjs";
import { runQuietly } from "./programs.mjs";

/** A source that compiles a crate's programs into the cache entry `entry`. `env` must have cargo by then. */
export function fromCrate(entry, { crate, version, options = [], seconds }, env) {
  async function compile(directory) {
    // Optimising these tools takes minutes, and would save each build half a second.
    const args = [
      "install",
      crate,
      "--version",
      version,
      "--debug",
      "--quiet",
      "--root",
      directory,
      ...options,
    ];
    await preferLockFile(args, { ...env, CARGO_PROFILE_DEV_DEBUG: "false" });
  }

  return {
    origin: "from source",
    destination: cacheDirectory,
    seconds,
    install: () => ensureCached(entry, compile),
  };
}

/**
 * The newest dependencies may need a newer Rust than the user's, so the crate's lock file comes first. A registry's
 * mirror may lack a version that it names, which cargo finds out before it compiles anything.
 */
async function preferLockFile(args, env) {
  try {
    await runQuietly("cargo", [...args, "--locked"], { env });
  } catch (lockedError) {
    await runQuietly("cargo", args, { env }).catch((error) => {
      throw new Error(`${lockedError.message}\n${error.message}`);
    });
  }
}
