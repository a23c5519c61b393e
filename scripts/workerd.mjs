// Runs a bundled Worker in real workerd, which may reach loopback and nothing else.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** The options with which esbuild resolves imports as wrangler does. */
export const WORKER_BUNDLING = {
  platform: "neutral",
  conditions: ["workerd", "worker", "browser"],
  external: ["node:*", "cloudflare:*"],
};

/**
 * `modules` has the bytes of "main.js" and of any Wasm file, by name. Gives the Worker's `origin`, `pid()`, and
 * `log()` for what workerd has printed. `restart()` kills the process and starts another on the same storage, and gives
 * its origin. `close()` kills it and removes the `directory` that has the storage.
 *
 * `vars` are text bindings. `durableObjects` maps a binding's name to that of an exported class. `inspector` is an
 * address for the DevTools protocol, and `onLog` is called with what workerd prints. `ai` is the origin of a server on
 * loopback, which then stands behind workerd's own Workers AI binding, `env.AI`.
 */
export async function runWorkerd(binary, modules, options) {
  const directory = await mkdtemp(join(tmpdir(), "agentfold-workerd-"));
  const storage = join(directory, "storage");
  await mkdir(storage);
  for (const [name, bytes] of Object.entries(modules)) await writeFile(join(directory, name), bytes);
  await writeFile(join(directory, "config.capnp"), configuration(Object.keys(modules), storage, options));

  let running;
  let log = "";

  async function stop() {
    // Asked politely, it would wait for the requests that are still open.
    running.child.kill("SIGKILL");
    await running.closed;
  }

  async function start() {
    const args = ["serve", join(directory, "config.capnp"), "--verbose", "--control-fd=3"];
    if (options.inspector) args.push(`--inspector-addr=${options.inspector}`);
    const child = spawn(binary, args, { stdio: ["ignore", "inherit", "pipe", "pipe"] });
    running = { child, closed: once(child, "close") };
    child.stderr.setEncoding("utf8").on("data", (text) => {
      log += text;
      options.onLog?.(text);
    });
    for await (const line of createInterface({ input: child.stdio[3] })) {
      const { event, port } = JSON.parse(line);
      if (event === "listen") return `http://127.0.0.1:${port}`;
    }
    await running.closed;
    throw new Error(`workerd did not start:\n${log}`);
  }

  async function close() {
    await stop();
    await rm(directory, { recursive: true, force: true });
  }

  const origin = await start().catch(async (error) => {
    await close();
    throw error;
  });
  return {
    origin,
    log: () => log,
    pid: () => running.child.pid,
    restart: () => stop().then(start),
    close,
    directory,
  };
}

function configuration(
  files,
  storage,
  { vars = {}, durableObjects = {}, flags = [], compatibilityDate, ai },
) {
  // The first module is the Worker's entry.
  const modules = [
    '(name = "main.js", esModule = embed "main.js")',
    ...files
      .filter((name) => name.endsWith(".wasm"))
      .map((name) => `(name = "${name}", wasm = embed "${name}")`),
  ];
  const bindings = [
    ...Object.entries(vars).map(([name, text]) => `(name = "${name}", text = ${JSON.stringify(text)})`),
    ...Object.entries(durableObjects).map(
      ([name, type]) => `(name = "${name}", durableObjectNamespace = "${type}")`,
    ),
  ];
  const services = ['(name = "loopback", network = (allow = ["local"]))'];
  if (ai) {
    const fetcher = '(name = "fetcher", service = "ai")';
    bindings.push(
      `(name = "AI", wrapped = (moduleName = "cloudflare-internal:ai-api", innerBindings = [${fetcher}]))`,
    );
    services.push(`(name = "ai", external = (address = "${new URL(ai).host}", http = ()))`);
  }
  const namespaces = Object.values(durableObjects).map(
    (name) => `(className = "${name}", uniqueKey = "${name}", enableSql = true)`,
  );
  return `using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
  services = [
    ${services},
    (name = "storage", disk = (path = ${JSON.stringify(storage)}, writable = true)),
    (name = "main", worker = (
      modules = [${modules}],
      bindings = [${bindings}],
      compatibilityDate = "${compatibilityDate}",
      compatibilityFlags = ${JSON.stringify(flags)},
      durableObjectNamespaces = [${namespaces}],
      durableObjectStorage = (localDisk = "storage"),
      globalOutbound = "loopback",
    )),
  ],
);
`;
}
