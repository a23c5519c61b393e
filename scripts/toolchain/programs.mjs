// Finds and runs other programs.

import { spawn, spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { createInterface } from "node:readline";
import { root } from "./paths.mjs";
import { beforeProcessEnds } from "./process-end.mjs";

/** Runs a command on this terminal, and rejects unless it succeeds. */
export function run(command, args, { env = process.env, cwd = root } = {}) {
  return untilSuccess(spawn(command, args, { env, cwd, stdio: "inherit" }));
}

/** Like `run`, and calls `onLine` with each line that the command prints. */
export function runAndRead(command, args, { env = process.env, cwd = root, onLine }) {
  const child = spawn(command, args, { env, cwd, stdio: ["inherit", "pipe", "pipe"] });
  for (const name of ["stdout", "stderr"]) {
    child[name].pipe(process[name]);
    createInterface({ input: child[name] }).on("line", onLine);
  }
  return untilSuccess(child);
}

/** Like `run`, but the command's output goes into the error, if there is one. It does not outlive this process. */
export async function runQuietly(command, args, { env = process.env, cwd = root } = {}) {
  // In a process group of its own, it can be stopped together with what it starts, as cargo starts rustc.
  const child = spawn(command, args, { env, cwd, stdio: ["ignore", "pipe", "pipe"], detached: true });
  const cancelStop = beforeProcessEnds(() => stopGroup(child));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }

  try {
    await untilSuccess(child);
  } catch (error) {
    throw new Error(`${error.message}\n${output}`.trimEnd());
  } finally {
    cancelStop();
  }
}

function stopGroup(leader) {
  try {
    process.kill(-leader.pid);
  } catch {
    // It never started, or has just ended.
  }
}

function untilSuccess(child) {
  return new Promise((succeed, reject) => {
    const fail = (reason) => reject(new Error(`\`${child.spawnargs.join(" ")}\` ${reason}.`));
    child.on("error", (error) => {
      fail(
        `could not start: ${error.code === "ENOENT" ? `${child.spawnfile} was not found` : error.message}`,
      );
    });
    child.on("close", (code, signal) => {
      if (code === 0) succeed();
      else fail(signal ? `was stopped by ${signal}` : `failed with exit code ${code}`);
    });
  });
}

/** What a quick command prints, or undefined if it is missing or fails. */
export function outputOf(command, args, env) {
  const { status, stdout } = spawnSync(command, args, { env, cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** The x.y.z that `command --version` prints, or undefined if it is missing or fails. */
export function versionOf(command, env) {
  return outputOf(command, ["--version"], env)?.match(/\d+\.\d+\.\d+/)?.[0];
}

/** Whether a dotted version is `minimum` or later. An undefined version never is. */
export function isAtLeast(version, minimum) {
  return version !== undefined && version.localeCompare(minimum, "en", { numeric: true }) >= 0;
}

/** The full path of a program, given as a path or as a name on PATH. Undefined if there is none. */
export function findProgram(name, env = process.env) {
  if (name.includes("/")) return [resolve(name)].find(isExecutable);
  return searchPath(env)
    .map((directory) => resolve(directory, name))
    .find(isExecutable);
}

/** The program that the variable `setting` names, else the first of `candidates` that exists. */
export function locateProgram(setting, candidates, env) {
  if (!env[setting]) return candidates.map((name) => findProgram(name, env)).find(Boolean);

  const path = findProgram(env[setting], env);
  if (!path) throw new Error(`${setting} is set to "${env[setting]}", which is not a program.`);
  return path;
}

export function isCI(env) {
  return Boolean(env.CI) && env.CI !== "false" && env.CI !== "0";
}

/** A copy of `env` that looks for programs in `directories` first. */
export function prependPath(env, ...directories) {
  return { ...env, PATH: [...directories, ...searchPath(env)].join(delimiter) };
}

/** A copy of `env` that looks for programs in `directory` last. */
export function appendPath(env, directory) {
  return { ...env, PATH: [...searchPath(env), directory].join(delimiter) };
}

function searchPath(env) {
  return (env.PATH ?? "").split(delimiter).filter(Boolean);
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
