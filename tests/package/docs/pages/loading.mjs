import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { INSTALLED, readInstalled } from "../support/installed.mjs";

const ASK = new URL("../fixtures/ask.mjs", import.meta.url);

/** The package's scripts, by the paths at which a server of the project's folder has them. */
async function installedScripts() {
  const paths = await readdir(INSTALLED, { recursive: true });
  const files = {};
  for (const path of paths.filter((name) => name.endsWith(".js"))) {
    files[`node_modules/agentfold/${path}`] = await readInstalled(path);
  }
  return files;
}

export const EXAMPLES = {
  async importmap(example) {
    const page = await example.asPage({ files: await installedScripts() });
    await page.addScriptTag({ path: fileURLToPath(ASK) });

    assert.equal(await page.evaluate(async () => askWith((await import("agentfold")).Agent)), "Hello.");
  },

  // esbuild leaves the URL as it is, so the file is served there. tests/runtimes has Vite and webpack.
  async "await init("(example) {
    const files = { "agentfold/agentfold.wasm": await readInstalled("pkg/agentfold.wasm") };
    const page = await example.inChromium({ prelude: ASK, read: ["Agent"], files });

    assert.equal(await page.evaluate(async () => askWith((await import("/example.js")).Agent)), "Hello.");
  },
};
