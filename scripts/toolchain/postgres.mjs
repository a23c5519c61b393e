// Provides a Postgres server, its extension pgvector, and PgBouncer.

import { constants, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { cachedBin, isCached } from "./cache.mjs";
import { fromCondaForge } from "./conda.mjs";
import { fromDebian } from "./debian.mjs";
import { cacheDirectory } from "./paths.mjs";
import { findProgram, isCI, locateProgram, outputOf } from "./programs.mjs";
import { provide } from "./requirement.mjs";
import { say } from "./status.mjs";

const CONDA_VERSION = "18";
const PGVECTOR_VERSION = "0.8";
/** Only root may write there, and everyone may read. */
const SYSTEM_CACHE = "/var/cache/agentfold";
const ENTRY = join(serverCache(), `postgresql-${CONDA_VERSION}-pgvector-${PGVECTOR_VERSION}`);
/** Debian keeps the server off the PATH, in a folder for each version. */
const DEBIAN_VERSIONS = "/usr/lib/postgresql";

/** The path of the program `postgres`, if there is one. `initdb` is beside it. */
export function findPostgres(env) {
  return locateProgram("POSTGRES", candidates(), env);
}

/** Like `findPostgres`, for a server that has pgvector. */
export function findPostgresWithPgvector(env) {
  const programs = env.POSTGRES ? [findPostgres(env)] : candidates().map((name) => findProgram(name, env));
  return programs.find((program) => program && hasPgvector(program, env));
}

/** Root runs the server as another user, who must reach it where it was installed: a copy would not start. */
function serverCache() {
  return process.getuid?.() !== 0 || isOpenToAll(cacheDirectory) ? cacheDirectory : SYSTEM_CACHE;
}

function isOpenToAll(directory) {
  const isClosed = existsSync(directory) && (statSync(directory).mode & constants.S_IXOTH) === 0;
  const parent = dirname(directory);
  return !isClosed && (parent === directory || isOpenToAll(parent));
}

function candidates() {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const ofDebian = versions.map((version) => join(DEBIAN_VERSIONS, version, "bin", "postgres"));
  const cached = isCached(ENTRY) ? [join(cachedBin(ENTRY), "postgres")] : [];
  return ["postgres", ...ofDebian, ...cached];
}

function hasPgvector(program, env) {
  const shared = outputOf(join(dirname(realpathSync(program)), "pg_config"), ["--sharedir"], env);
  return shared !== undefined && existsSync(join(shared, "extension", "vector.control"));
}

export function findPgBouncer(env) {
  return locateProgram("PGBOUNCER", ["pgbouncer", "/usr/sbin/pgbouncer"], env);
}

export function postgresRequirements(env) {
  const packages = [`postgresql=${CONDA_VERSION}`, `pgvector=${PGVECTOR_VERSION}`];
  const fromConda = fromCondaForge(ENTRY, packages, 20);
  const chosenObstacle = env.POSTGRES && "POSTGRES is set to a server that does not have it.";
  return [
    {
      name: "Postgres",
      isMet: findPostgres(env) !== undefined,
      sources: [fromConda, fromDebian(["postgresql"], 30, env)],
      advice: "Install it yourself, or set POSTGRES to the path of the program `postgres`.",
    },
    {
      name: "pgvector",
      isMet: findPostgresWithPgvector(env) !== undefined,
      sources: [{ ...fromConda, obstacle: chosenObstacle || fromConda.obstacle }],
      advice:
        "Its tests are skipped. To run them, add it to your Postgres, or set POSTGRES to one that has it.",
    },
    {
      name: "PgBouncer",
      isMet: findPgBouncer(env) !== undefined,
      sources: [fromDebian(["pgbouncer"], 10, env)],
      advice: "Its tests are skipped. To run them, install it yourself, or set PGBOUNCER to its path.",
    },
  ];
}

/** Outside CI, a program that cannot be had holds up only the tests that need it. */
export async function providePostgres(env) {
  for (const requirement of postgresRequirements(env)) {
    await provide(requirement).catch((error) => {
      if (isCI(env)) throw error;
      say(error.message);
    });
  }
}
