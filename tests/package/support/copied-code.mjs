// Runs the program that the playground's "Copy as code" shows.

import { execFile } from "node:child_process";
import { symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { temporaryDirectory } from "./directory.mjs";

/** With `withMemory`, the page's files and notes are downloaded and put beside the program. */
export async function runCopiedCode(
  t,
  { page, click },
  env,
  { input, withMemory, button = "Copy as code" } = {},
) {
  const directory = await temporaryDirectory(t);
  await click(button);
  const code = await page.getByRole("dialog").locator("pre").innerText();
  if (withMemory) {
    const [download] = await Promise.all([page.waitForEvent("download"), click("Download memory.json")]);
    await download.saveAs(join(directory, download.suggestedFilename()));
  }
  await click("Close");
  await symlink(fileURLToPath(new URL("../node_modules", import.meta.url)), join(directory, "node_modules"));
  await writeFile(join(directory, "agent.mjs"), code);
  const running = promisify(execFile)(process.execPath, ["agent.mjs"], { cwd: directory, env });
  running.child.stdin.end(input);
  return { code, ...(await running) };
}
