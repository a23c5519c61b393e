import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryDirectory } from "./temporary-directory.mjs";

/** The settings of a machine with an empty cache, and only these shell scripts on its PATH. */
export function machineWith(programs) {
  const bin = temporaryDirectory();
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return { PATH: bin, AGENTFOLD_CACHE: temporaryDirectory() };
}
