// Provides a Postgres server and PgBouncer.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { cachedBin, isCached } from "./cache.mjs";
import { fromCondaForge } from "./conda.mjs";
import { fromDebian } from "./debian.mjs";
import { isCI, locateProgram } from "./programs.mjs";
import { provide } from "./requirement.mjs";
import { say } from "./status.mjs";

const CONDA_VERSION = "18";
const ENTRY = `postgresql-${CONDA_VERSION}`;
/** Debian keeps the server off the PATH, in a folder for each version. */
const DEBIAN_VERSIONS = "/usr/lib/postgresql";

/** The path of the program `postgres`, if there is one. `initdb` is beside it. */
export function findPostgres(env) {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const ofDebian = versions.map((version) => join(DEBIAN_VERSIONS, version, "bin", "postgres"));
  const cached = isCached(ENTRY) ? [join(cachedBin(ENTRY), "postgres")] : [];
  return locateProgram("POSTGRES", ["postgres", ...ofDebian, ...cached], env);
}

export function findPgBouncer(env) {
  return locateProgram("PGBOUNCER", ["pgbouncer", "/usr/sbin/pgbouncer"], env);
}

export function postgresRequirements(env) {
  const fromConda = fromCondaForge(ENTRY, [`postgresql=${CONDA_VERSION}`], 20);
  if (process.getuid?.() === 0)
    fromConda.obstacle = "Postgres must run as another user, who cannot read root's cache.";
  return [
    {
      name: "Postgres",
      isMet: findPostgres(env) !== undefined,
      sources: [fromConda, fromDebian(["postgresql"], 30, env)],
      advice: "Install it yourself, or set POSTGRES to the path of the program `postgres`.",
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
