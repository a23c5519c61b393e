import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./paths.mjs";
import { runQuietly } from "./programs.mjs";

// npm hands its own settings to the scripts it runs. These undo the ones that would leave tools out.
const OVERRIDES = ["--include=dev", "--include=optional", "--dry-run=false", "--global=false"];

/** The requirement that `node_modules` holds what the lock file names, in `project`: a folder of the checkout. */
export function nodeModules(project) {
  const cwd = join(root, project);
  // Without --ignore-scripts, this would run `prepare`, which may be the caller.
  const args = ["ci", "--ignore-scripts", "--no-audit", "--no-fund", ...OVERRIDES];
  const fromNpm = {
    origin: "with npm",
    destination: root,
    seconds: 10,
    install: () => runQuietly("npm", args, { cwd }),
  };
  return { name: join(project, "node_modules"), isMet: matchesLockFile(cwd), sources: [fromNpm] };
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
