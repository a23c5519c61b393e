// Runs tests/wasm.rs and tests/web.rs in headless Chromium.

import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startProvider } from "../../examples/web/provider.mjs";
import { WASM_TARGET } from "../toolchain/index.mjs";
import { testWithCargo } from "./cargo.mjs";

export async function testBinding({ env, onSkip, timeoutMs }) {
  const directory = await mkdtemp(join(tmpdir(), "agentfold-"));
  const provider = await startProvider();
  try {
    const capabilities = join(directory, "webdriver.json");
    await writeFile(capabilities, JSON.stringify({ "goog:chromeOptions": chromeOptions(env) }));
    const runner = {
      CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER: "wasm-bindgen-test-runner",
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities,
      AGENTFOLD_TEST_PROVIDER: provider.url,
      WASM_BINDGEN_TEST_TIMEOUT: String(timeoutMs / 1000),
    };
    const args = ["--target", WASM_TARGET, "--test", "wasm", "--test", "web"];
    await testWithCargo(args, { env: { ...env, ...runner }, onSkip });
  } finally {
    provider.close();
    await rm(directory, { recursive: true, force: true });
  }
}

function chromeOptions(env) {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];
  // Chromium refuses to start as root with its sandbox on.
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return { binary: env.CHROMIUM, args };
}
