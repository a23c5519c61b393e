// The other build of agentfold, which `--against` names. It is measured as one more contender.

import { execFileSync } from "node:child_process";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";

export const OTHER_BUILD = "other-build";

const PROJECT = join(import.meta.dirname, "dist", "against");
const PACKAGE = join(PROJECT, "node_modules", "agentfold");

/** The package has no dependency, so unpacking installs it. */
export async function unpackOtherBuild(tarball) {
  await rm(PROJECT, { recursive: true, force: true });
  await mkdir(PACKAGE, { recursive: true });
  execFileSync("tar", ["-xzf", tarball, "-C", PACKAGE, "--strip-components=1"]);
}

/** Makes esbuild take "agentfold" from the other build. */
export const otherBuildPlugin = {
  name: OTHER_BUILD,
  setup(bundler) {
    bundler.onResolve({ filter: /^agentfold(\/|$)/ }, async ({ path, kind, resolveDir }) => {
      if (resolveDir === PROJECT) return undefined;
      const found = await bundler.resolve(path, { kind, resolveDir: PROJECT });
      // Otherwise the present build, which lies further up, would be compared with itself.
      if (!found.path.startsWith(PACKAGE)) throw new Error(`The tarball of --against has no "${path}".`);
      return found;
    });
  },
};
