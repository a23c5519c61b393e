// Builds the Rust example, and serves it beside a scripted model.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { runCommand } from "../../scripts/command.mjs";
import {
  announce,
  buildEnvironment,
  buildRequirements,
  root,
  run,
  WASM_TARGET,
} from "../../scripts/toolchain/index.mjs";
import { startProvider } from "./provider.mjs";

async function main() {
  announce(buildRequirements(process.env));
  const env = await buildEnvironment(process.env);
  const output = join(root, "target", "web-example");
  const binary = join(root, "target", WASM_TARGET, "debug", "examples", "web.wasm");
  await run("cargo", ["build", "--locked", "--target", WASM_TARGET, "--example", "web"], { env });
  await run("wasm-bindgen", ["--target", "web", "--out-dir", output, binary], { env });
  const { url } = await startProvider({
    "/": { type: "text/html", body: await readFile(new URL("index.html", import.meta.url)) },
    "/web.js": { type: "text/javascript", body: await readFile(join(output, "web.js")) },
    "/web_bg.wasm": { type: "application/wasm", body: await readFile(join(output, "web_bg.wasm")) },
  });
  console.log(`Open ${url}/`);
}

await runCommand(main);
