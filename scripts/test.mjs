// Runs the usual stages. `npm test -- all` adds the slow ones, and `npm test -- NAME…` runs those named.
// A failed stage does not stop the others.

import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { readConfig } from "./build/config.mjs";
import { buildPackage } from "./build/package.mjs";
import { runCommand } from "./command.mjs";
import { checkSizes, measureSizes } from "./size.mjs";
import { installPackage } from "./tarball.mjs";
import { testBinding } from "./test/binding.mjs";
import { testWithCargo } from "./test/cargo.mjs";
import { startPlayground } from "./test/playground.mjs";
import {
  announce,
  firefox,
  nodeModules,
  nodeVersions,
  root,
  run,
  testEnvironment,
  testRequirements,
  WASM_TARGET,
  withFirefox,
  withNodeVersions,
} from "./toolchain/index.mjs";

const PACKAGE_TESTS = "tests/package";
const RUNTIME_TESTS = "tests/runtimes";
/** Turns a hang into a failure. No test comes near it. */
const TEST_TIMEOUT_MS = 300_000;
const SLOW_TEST_TIMEOUT_MS = 1_800_000;

/** A stage has `run(env)`, and `requirements(env)` if it installs more than the tools that all stages share. */
const USUAL_STAGES = {
  rustfmt: { run: (env) => run("cargo", ["fmt", "--check"], { env }) },
  clippy: { run: clippy },
  biome: { run: (env) => run("biome", ["ci", "--error-on-warnings", "--colors=off"], { env }) },
  build: { run: build },
  rust: { run: (env) => testWithCargo([], env) },
  wasm: { run: (env) => testBinding(env, TEST_TIMEOUT_MS) },
  scripts: { run: (env) => testFolder("tests/scripts", env) },
  size: withPackage(PACKAGE_TESTS, testSize),
  types: withPackage(PACKAGE_TESTS, (env) => run("tsc", ["--project", `${PACKAGE_TESTS}/types`], { env })),
  node: withPackage(PACKAGE_TESTS, (env) => testFolder(`${PACKAGE_TESTS}/node`, env)),
  browser: withPackage(PACKAGE_TESTS, (env) => testFolder(`${PACKAGE_TESTS}/browser`, env)),
  playground: withPackage(PACKAGE_TESTS, testPlayground, () => [nodeModules("www")]),
  workerd: withPackage(PACKAGE_TESTS, (env) => testFolder(`${PACKAGE_TESTS}/workerd`, env)),
  docs: withPackage(PACKAGE_TESTS, (env) => testFolder(`${PACKAGE_TESTS}/docs`, env)),
  runtimes: withPackage(RUNTIME_TESTS, testQuickRuntimes, nodeVersions),
};

const STAGES = {
  ...USUAL_STAGES,
  "slow-runtimes": withPackage(RUNTIME_TESTS, testSlowRuntimes, (env) => [
    ...nodeVersions(env),
    firefox(env),
  ]),
};

async function clippy(env) {
  const denyWarnings = ["--", "--deny", "warnings"];
  await run("cargo", ["clippy", "--quiet", "--locked", "--all-targets", ...denyWarnings], { env });
  const forWasm = ["clippy", "--quiet", "--locked", "--target", WASM_TARGET];
  const builds = [
    ["--test", "wasm", "--test", "web", "--example", "web"],
    // Tests open the private modules, so only these two find dead code and a public item without docs.
    ["--lib"],
    ["--lib", "--no-default-features", "--features", "js"],
  ];
  for (const build of builds) await run("cargo", [...forWasm, ...build, ...denyWarnings], { env });
}

async function build(env) {
  if (env.AGENTFOLD_TARBALL) console.log("Skipped, because AGENTFOLD_TARBALL is set.");
  else await buildPackage(env);
}

async function testSize() {
  checkSizes(await measureSizes(PACKAGE_TESTS), (await readConfig())["size-budget"]);
}

/** Tests the site as `npm run playground` serves it. */
async function testPlayground(env) {
  const { url, stop } = await startPlayground(env);
  try {
    await run("tsc", ["--project", "www"], { env });
    await testFolder(`${PACKAGE_TESTS}/playground`, { ...env, PLAYGROUND_URL: url });
  } finally {
    stop();
  }
}

async function testQuickRuntimes(env) {
  await testFolder(`${RUNTIME_TESTS}/quick`, await withNodeVersions(env));
}

async function testSlowRuntimes(env) {
  const withRuntimes = await withFirefox(await withNodeVersions(env));
  await testFolder(`${RUNTIME_TESTS}/slow`, withRuntimes, SLOW_TEST_TIMEOUT_MS);
}

/** Lists the files itself, since Node 20 takes no pattern and would run a folder's fixtures too. */
async function testFolder(folder, env, timeoutMs = TEST_TIMEOUT_MS) {
  const names = (await readdir(join(root, folder))).filter((name) => name.endsWith(".test.mjs"));
  if (names.length === 0) throw new Error(`${folder} holds no tests.`);
  const options = ["--test", "--test-reporter=spec", `--test-timeout=${timeoutMs}`];
  await run(process.execPath, [...options, ...names.sort().map((name) => join(folder, name))], { env });
}

/** A stage that calls `test` once the package is installed in `project`. */
function withPackage(project, test, moreRequirements = () => []) {
  return {
    requirements: (env) => [nodeModules(project), ...moreRequirements(env)],
    run: async (env) => test({ ...env, AGENTFOLD_TARBALL: await installPackage(project, env) }),
  };
}

function chooseStages(names) {
  const all = Object.keys(STAGES);
  if (names.includes("all")) return all;
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new Error(`There is no stage named "${unknown}". The stages are: ${all.join(", ")}.`);
  return names.length > 0 ? names : Object.keys(USUAL_STAGES);
}

async function main() {
  const names = chooseStages(process.argv.slice(2));
  const forStages = names.flatMap((name) => STAGES[name].requirements?.(process.env) ?? []);
  announce([...testRequirements(process.env), ...forStages]);
  const env = { ...(await testEnvironment(process.env)), npm_config_update_notifier: "false" };
  const failed = [];
  for (const name of names) {
    console.log(`\n== ${name}`);
    try {
      await STAGES[name].run(env);
    } catch (error) {
      console.error(error.message);
      failed.push(name);
    }
  }
  if (failed.length > 0) throw new Error(`these stages failed: ${failed.join(", ")}`);
  console.log(`\nPassed stages: ${names.join(", ")}`);
}

await runCommand(main);
