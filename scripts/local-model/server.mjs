// Runs llama.cpp's server for no longer than this process runs.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../toolchain/free-port.mjs";
import { beforeProcessEnds } from "../toolchain/process-end.mjs";
import { INSTALLATION_ADVICE } from "./llama-cpp.mjs";

const HOST = "127.0.0.1";
const STARTUP_SECONDS = 120;
const POLL_MS = 100;
const HEALTH_TIMEOUT_MS = 5000;
const LOG_LINES_KEPT = 10;

/** Starts `program` on a free loopback port, and gives `{ baseURL, stop }` once its model is loaded. */
export async function startServer(program, args) {
  const port = await freePort();
  const origin = `http://${HOST}:${port}`;
  const child = spawn(program, [...args, "--host", HOST, "--port", String(port)], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const recentLog = followLog(child);
  const closed = new Promise((resolve) => child.once("close", resolve));

  // The server has nothing to save, and on a gentler signal it would first finish its requests.
  const kill = () => child.kill("SIGKILL");
  closed.then(beforeProcessEnds(kill));

  async function stop() {
    kill();
    await closed;
  }

  try {
    await once(child, "spawn");
    await untilHealthy(origin, child);
  } catch (error) {
    await stop();
    const lines = [`${program} did not start: ${error.message}.`, recentLog(), INSTALLATION_ADVICE];
    throw new Error(lines.filter(Boolean).join("\n"), { cause: error });
  }
  return { baseURL: `${origin}/v1`, stop };
}

/** Gives a function that returns the last lines that `child` has logged. */
function followLog(child) {
  let lines = [""];
  child.stderr.setEncoding("utf8").on("data", (text) => {
    lines = (lines.join("\n") + text).split("\n").slice(-LOG_LINES_KEPT);
  });
  return () => lines.join("\n").trim();
}

async function untilHealthy(origin, child) {
  const deadline = Date.now() + STARTUP_SECONDS * 1000;
  while (!(await isHealthy(origin))) {
    if (child.exitCode !== null) throw new Error(`it exited with code ${child.exitCode}`);
    if (child.signalCode !== null) throw new Error(`it was stopped by ${child.signalCode}`);
    if (Date.now() > deadline) throw new Error(`it was not ready after ${STARTUP_SECONDS} seconds`);
    await sleep(POLL_MS);
  }
}

/** The server refuses connections at first, and then answers 503 while it loads the model. */
async function isHealthy(origin) {
  try {
    const response = await fetch(`${origin}/health`, { signal: AbortSignal.timeout(HEALTH_TIMEOUT_MS) });
    await response.body?.cancel();
    return response.ok;
  } catch {
    return false;
  }
}
