// Packs the package and installs it, so that tests and the playground see what a user gets.

import { mkdir, readdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { buildPackage, packageRequirements } from "./build/package.mjs";
import { nodeModules, provide, root, runQuietly } from "./toolchain/index.mjs";

const PACK_DIRECTORY = join(root, "target", "tarball");

let tarball;
const installations = new Map();

/** What `installPackage` needs. */
export async function installRequirements(project, env) {
  const forBuild = env.AGENTFOLD_TARBALL ? [] : await packageRequirements(env);
  return [...forBuild, nodeModules(project)];
}

/** Installs the package in `project`, beside that folder's own tools, once. Gives the tarball's path. */
export function installPackage(project, env) {
  if (!installations.has(project)) installations.set(project, install(project, env));
  return installations.get(project);
}

async function install(project, env) {
  await provide(nodeModules(project));
  tarball ??= env.AGENTFOLD_TARBALL ? resolve(env.AGENTFOLD_TARBALL) : pack(env);
  const path = await tarball;

  const cwd = join(root, project);
  // npm could take an earlier build for this one, as they have the same version.
  await rm(join(cwd, "node_modules", "agentfold"), { recursive: true, force: true });
  const options = ["--no-save", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"];
  await runQuietly("npm", ["install", ...options, "--loglevel=error", path], { env, cwd });
  return path;
}

async function pack(env) {
  await rm(PACK_DIRECTORY, { recursive: true, force: true });
  await mkdir(PACK_DIRECTORY, { recursive: true });
  // Packing would build too, but with its steps hidden.
  await buildPackage(env);
  await runQuietly("npm", ["pack", "--loglevel=warn", "--pack-destination", PACK_DIRECTORY], { env });
  const [name] = await readdir(PACK_DIRECTORY);
  return join(PACK_DIRECTORY, name);
}
