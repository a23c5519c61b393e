// Real Postgres and PgBouncer servers, each on a free port of the loopback interface.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { chown, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import pg from "pg";
import { freePort } from "../../../scripts/toolchain/free-port.mjs";
import {
  findPgBouncer,
  findPostgres,
  findPostgresWithPgvector,
} from "../../../scripts/toolchain/postgres.mjs";
import { beforeProcessEnds } from "../../../scripts/toolchain/process-end.mjs";
import { isCI } from "../../../scripts/toolchain/programs.mjs";
import { eventually } from "./waiting.mjs";

const USER = "agentfold";
const PASSWORD = "only-for-tests";
/** Neither program runs as root, so root runs them as `nobody`. */
const ACCOUNT = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

export const HAS_PGBOUNCER = findPgBouncer(process.env) !== undefined;

/** The options of a test that calls `startPgvector`. In CI it fails where it would be skipped. */
export const NEEDS_PGVECTOR = {
  skip: !isCI(process.env) && !findPostgresWithPgvector(process.env) && "it needs Postgres with pgvector",
};

/** Starts a server that ends with the test `t`, and gives the connection string of an empty database. */
export function startPostgres(t) {
  return startInstalled(t, findPostgres(process.env), "Postgres");
}

/** Like `startPostgres`, for a server on which the extension `vector` can be created. */
export function startPgvector(t) {
  return startInstalled(t, findPostgresWithPgvector(process.env), "Postgres with pgvector");
}

async function startInstalled(t, program, name) {
  if (!program) throw new Error(`${name} was not found. \`npm test -- node\` installs it, or says how to.`);
  return startServer(t, { password: PASSWORD }, async (directory, port) => {
    const setUp = ["--pgdata=data", `--username=${USER}`, "--pwfile=password", "--auth=md5", "--no-sync"];
    const initdb = start(
      join(dirname(program), "initdb"),
      [...setUp, "--encoding=UTF8", "--no-locale"],
      directory,
    );
    if ((await initdb.ended) !== 0) throw new Error(`initdb failed: ${initdb.errors()}`);
    // No socket file, and no syncing, since the data is thrown away.
    return [program, ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"]];
  });
}

/** Starts a pooler in transaction mode before the server at `url`, and gives its own connection string. */
export function startPgBouncer(t, url) {
  return startServer(t, { users: `"${USER}" "${PASSWORD}"\n` }, async (directory, port) => {
    const settings = [
      "[databases]",
      `* = host=127.0.0.1 port=${new URL(url).port}`,
      "[pgbouncer]",
      "listen_addr = 127.0.0.1",
      `listen_port = ${port}`,
      "unix_socket_dir =",
      "auth_type = md5",
      "auth_file = users",
      "pool_mode = transaction",
      // Clients share few sessions, and lose whatever they leave in one.
      "default_pool_size = 2",
      "server_reset_query_always = 1",
    ];
    await writeFile(join(directory, "settings.ini"), settings.join("\n"));
    return [findPgBouncer(process.env), ["settings.ini"]];
  });
}

/** A pool that is closed when the test `t` ends. */
export function connect(t, connectionString) {
  const pool = new pg.Pool({ connectionString });
  // The server may be stopped first, which is an error on each idle connection.
  pool.on("error", () => {});
  t.after(() => pool.end());
  return pool;
}

/** `prepare` gives the program and its arguments. It runs in a directory that holds `files`. */
async function startServer(t, files, prepare) {
  const directory = await mkdtemp(join(tmpdir(), "agentfold-"));
  let server;
  t.after(async () => {
    await server?.stop();
    await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  });
  for (const [name, text] of Object.entries(files)) await writeFile(join(directory, name), text);
  if (ACCOUNT.uid) await chown(directory, ACCOUNT.uid, ACCOUNT.gid);

  const port = await freePort();
  server = start(...(await prepare(directory, port)), directory);
  const url = `postgres://${USER}:${PASSWORD}@127.0.0.1:${port}/postgres`;
  await eventually(() => {
    if (server.hasEnded()) throw new Error(`The server ended: ${server.errors()}`);
    return queryOnce(url, "SELECT 1").catch(() => false);
  }, "the database to start");
  return url;
}

function start(program, args, cwd) {
  const child = spawn(program, args, { ...ACCOUNT, cwd, stdio: ["ignore", "ignore", "pipe"] });
  let errors = "";
  child.stderr.on("data", (text) => {
    errors += text;
  });
  // Both servers end at once on this signal, without waiting for their clients.
  const kill = () => child.kill("SIGQUIT");
  const cancelKill = beforeProcessEnds(kill);
  const ended = once(child, "close").then(([code]) => code);
  ended.then(cancelKill, cancelKill);
  return {
    ended,
    errors: () => errors,
    hasEnded: () => child.exitCode !== null,
    stop() {
      kill();
      return ended;
    },
  };
}

async function queryOnce(connectionString, text) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  try {
    return await client.query(text);
  } finally {
    await client.end();
  }
}
