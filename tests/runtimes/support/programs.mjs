// Runs the runtimes and bundlers as a user would, from a command line.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** With these, no tool reports its use, looks for updates or downloads anything. */
const STAY_LOCAL = {
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  // Printing the banner is what checks for an update.
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_WRITE_LOGS: "false",
};

/** The whole of an address in a server's output, even if that arrives in pieces. */
const ADDRESS = /http:\/\/127\.0\.0\.1:[1-9]\d*(?=\D)/;

/** The folder that holds the tools and the installed package. */
export const project = fileURLToPath(new URL("..", import.meta.url));

export const fixture = (name) => join(project, "fixtures", name);

/** A command that an npm package provides. */
export const bin = (name) => join(project, "node_modules", ".bin", name);

// Their commands are put in place by install scripts, which are not run. This platform's package has the binary.
export const deno = inPlatformPackage("@deno", "deno");
export const bun = inPlatformPackage("@oven", "bin/bun");

function inPlatformPackage(scope, file) {
  const directory = join(project, "node_modules", scope);
  const [platform] = readdirSync(directory);
  return join(directory, platform, file);
}

/** The `path` of a major version of Node, or else the reason to `skip` a test that needs it. */
export function nodeVersion(major) {
  const path = process.env[`NODE_${major}`];
  return { path, skip: path ? false : `set NODE_${major} to the path of Node ${major}` };
}

/** Gives what the command prints to stdout. Rejects with all that it printed unless it succeeds. */
export async function run(command, args, options) {
  const { child, output } = launch(command, args, options);
  const [code] = await once(child, "close");
  if (code !== 0) throw new Error(`\`${[command, ...args].join(" ")}\` failed:\n${output.all}`);
  return output.stdout.trim();
}

/** Runs a server until the test `t` ends, and gives the first loopback origin that it prints. */
export function startServer(t, command, args, options) {
  const { child, output } = launch(command, args, options);
  const closed = once(child, "close");
  t.after(async () => {
    child.kill();
    await closed;
  });
  return new Promise((resolve, reject) => {
    child.stdout.on("data", () => {
      const address = output.stdout.match(ADDRESS);
      if (address) resolve(address[0]);
    });
    closed.then(() => reject(new Error(`${command} ended before it listened:\n${output.all}`)), reject);
  });
}

function launch(command, args, { cwd = project, env } = {}) {
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, ...STAY_LOCAL, NO_COLOR: "1", FORCE_COLOR: undefined, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", all: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output.stdout += text;
    output.all += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    output.all += text;
  });
  return { child, output };
}
