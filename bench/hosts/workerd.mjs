// Takes a sample in a new workerd, whose Worker can reach no network.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile, readdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { bundle } from "../bundle.mjs";
import { WORKLOADS } from "../sample/workloads.mjs";
import { SAMPLE_TIMEOUT_MS } from "./limits.mjs";

const { default: binary, compatibilityDate } = createRequire(import.meta.url)("workerd");

export const workerd = { name: "workerd", target: "workerd", coldRepeats: 3, sample };

async function sample(contender, workload) {
  const args = ["serve", await writeConfiguration(contender), "--control-fd=3"];
  const stdio = ["ignore", "ignore", "inherit", "pipe"];
  const start = performance.now();
  const child = spawn(binary, args, { env: {}, stdio, timeout: SAMPLE_TIMEOUT_MS, killSignal: "SIGKILL" });
  const closed = once(child, "close");
  try {
    const response = await fetch(`http://127.0.0.1:${await portOf(child)}/${workload}`);
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    // workerd compiles modules before a Worker can read a clock, so a cold start is timed from outside.
    return WORKLOADS[workload].cold ? performance.now() - start : Number(text);
  } finally {
    child.kill("SIGKILL");
    await closed;
  }
}

async function portOf(child) {
  for await (const line of createInterface({ input: child.stdio[3] })) {
    const { event, port } = JSON.parse(line);
    if (event === "listen") return port;
  }
  throw new Error("workerd did not start.");
}

/** Puts the guest and a configuration beside the contender's bundle. Gives the configuration's path. */
async function writeConfiguration(contender) {
  const directory = dirname(contender);
  await copyFile(await bundle("hosts/workerd-guest.mjs", "workerd"), join(directory, "guest.mjs"));
  const wasmFiles = (await readdir(directory)).filter((name) => name.endsWith(".wasm"));
  const modules = [
    '(name = "guest.mjs", esModule = embed "guest.mjs")',
    `(name = "contender.mjs", esModule = embed "${basename(contender)}")`,
    ...wasmFiles.map((name) => `(name = "${name}", wasm = embed "${name}")`),
  ];
  const path = join(directory, "config.capnp");
  await writeFile(
    path,
    `using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
  services = [
    (name = "nowhere", network = (allow = [])),
    (name = "main", worker = (
      modules = [${modules}],
      compatibilityDate = "${compatibilityDate}",
      globalOutbound = "nowhere",
    )),
  ],
);
`,
  );
  return path;
}
