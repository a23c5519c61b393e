// `npm run example:support-chat -- [--port 4749]`: builds what is missing, runs the Worker of examples/support-chat in
// workerd, and serves its page with Vite. It does without wrangler, which does not run in Node 20.

import { rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { runCommand } from "./command.mjs";
import { prepareExample, serveExample } from "./example.mjs";
import { root } from "./toolchain/index.mjs";
import { beforeProcessEnds } from "./toolchain/process-end.mjs";
import { runWorkerd, WORKER_BUNDLING } from "./workerd.mjs";

const PROJECT = "examples/support-chat";
const DEFAULT_PORT = "4749";

const require = createRequire(join(root, PROJECT, "package.json"));

async function bundleWorker(entry) {
  const { outputFiles } = await require("esbuild").build({
    ...WORKER_BUNDLING,
    entryPoints: { main: join(root, PROJECT, entry) },
    bundle: true,
    format: "esm",
    loader: { ".wasm": "copy" },
    outdir: "unwritten",
    write: false,
  });
  return Object.fromEntries(outputFiles.map(({ path, contents }) => [basename(path), contents]));
}

async function startWorker() {
  const config = JSON.parse(await readFile(join(root, PROJECT, "wrangler.json"), "utf8"));
  const classes = config.durable_objects.bindings.map((binding) => [binding.name, binding.class_name]);
  return runWorkerd(require("workerd").default, await bundleWorker(config.main), {
    compatibilityDate: config.compatibility_date,
    durableObjects: Object.fromEntries(classes),
    onLog: (text) => process.stderr.write(text),
  });
}

async function main() {
  const port = await prepareExample(PROJECT, DEFAULT_PORT);
  const worker = await startWorker();
  beforeProcessEnds(() => {
    // The process ends before `close` can do more than kill workerd.
    worker.close();
    rmSync(worker.directory, { recursive: true, force: true });
  });
  const url = await serveExample(PROJECT, { port, proxy: { "/api/": worker.origin } });
  console.log(`The chat is at ${url}`);
}

await runCommand(main);
