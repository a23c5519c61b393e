import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** An empty directory, which is removed when the test `t` ends. */
export async function temporaryDirectory(t) {
  const directory = await mkdtemp(join(tmpdir(), "agentfold-"));
  t.after(() => rm(directory, { recursive: true, force: true, maxRetries: 3 }));
  return directory;
}
