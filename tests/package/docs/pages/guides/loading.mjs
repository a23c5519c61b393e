import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { stubProvider } from "../../../support/provider.mjs";
import { claudeSays } from "../../support/given.mjs";
import { INSTALLED, readInstalled } from "../../support/installed.mjs";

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
    const { text } = await page.evaluate(async () => {
      const { Agent } = await import("agentfold");
      const model = { chat: async () => ({ content: "Hello." }) };
      return new Agent({ model }).run("Hi").result;
    });

    assert.equal(text, "Hello.");
  },

  // esbuild leaves the URL as it is, so the file is served there. tests/runtimes has Vite and webpack.
  async "await init("(example) {
    const files = { "agentfold/agentfold.wasm": await readInstalled("pkg/agentfold.wasm") };
    const routes = { "/llm/v1/messages": stubProvider([claudeSays("Hello.")]).fetch };
    const page = await example.inChromium({ files, routes });
    const { text } = await page.evaluate(async () => {
      const { agent } = await import("/example.js");
      return agent.run("Hi").result;
    });

    assert.equal(text, "Hello.");
  },
};
