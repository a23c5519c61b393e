import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A new directory that is removed when the test file ends. */
export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "agentfold-test-"));
  process.once("exit", () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
