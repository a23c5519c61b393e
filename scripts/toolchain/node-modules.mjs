import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "./paths.mjs";
import { runQuietly } from "./programs.mjs";

// npm hands its own settings to the scripts it runs. These undo the ones that would leave tools out.
const OVERRIDES = ["--include=dev", "--include=optional", "--dry-run=false", "--global=false"];

/** Installs a directory's npm packages, unless node_modules already holds what its lock file names. */
export async function ensureNodeModules(directory) {
  const cwd = resolve(root, directory);
  if (matchesLockFile(cwd)) return;

  console.error(`Installing npm packages into ${join(cwd, "node_modules")}`);
  // Without --ignore-scripts, this would run `prepare`, which may be the caller.
  await runQuietly("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund", ...OVERRIDES], { cwd });
}

// Compares contents, not times: `npm install` saves the lock file after it fills node_modules, so by
// its time every fresh install would look stale to `prepare`.
function matchesLockFile(directory) {
  // npm writes this record when an install has finished.
  const record = join(directory, "node_modules", ".package-lock.json");
  if (!existsSync(record)) return false;

  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(directory, "package-lock.json")))
    .filter(([path, wanted]) => path.startsWith("node_modules/") && !wanted.optional)
    .every(([path, wanted]) => path in installed && installed[path].version === wanted.version);
}

function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, "utf8")).packages;
}
