// Runs the usual stages. `npm test -- all` adds the slow ones, and `npm test -- NAME…` runs those named.
// A failed stage does not stop the others. The last line says what was skipped.

import { readConfig } from "./build/config.mjs";
import { buildPackage } from "./build/package.mjs";
import { runCommand } from "./command.mjs";
import { checkSizes, measureSizes } from "./size.mjs";
import { installPackage } from "./tarball.mjs";
import { testBinding } from "./test/binding.mjs";
import { testWithCargo } from "./test/cargo.mjs";
import { testWithNode } from "./test/node.mjs";
import { startSite } from "./test/site.mjs";
import { describeSkips } from "./test/skips.mjs";
import {
  announce,
  firefox,
  nodeModules,
  nodeVersions,
  postgresRequirements,
  providePostgres,
  run,
  testEnvironment,
  testRequirements,
  WASM_TARGET,
  withFirefox,
  withNodeVersions,
} from "./toolchain/index.mjs";

const PACKAGE_TESTS = "tests/package";
const RUNTIME_TESTS = "tests/runtimes";
/** Only its types are checked here. Running it takes a model, so tests/live does that. */
const ON_DEVICE = "examples/on-device";
const TYPE_PROJECTS = ["tsconfig.json", "projects/exact.json", "projects/node.json", "projects/workers.json"];
/** Turns a hang into a failure. No test comes near it. */
const TEST_TIMEOUT_MS = 300_000;
const SLOW_TEST_TIMEOUT_MS = 1_800_000;

/**
 * A stage has `run({ env, timeoutMs, onSkip })`, and `requirements(env)` if it needs more than the tools that all
 * stages share.
 */
const USUAL_STAGES = {
  rustfmt: { run: ({ env }) => run("cargo", ["fmt", "--all", "--check"], { env }) },
  clippy: { run: clippy },
  biome: { run: ({ env }) => run("biome", ["ci", "--error-on-warnings", "--colors=off"], { env }) },
  build: { run: build },
  rust: { run: (context) => testWithCargo(["--workspace"], context) },
  wasm: { run: testBinding },
  scripts: { run: (context) => testWithNode("tests/scripts", context) },
  size: withPackage(PACKAGE_TESTS, testSize),
  types: withPackage(PACKAGE_TESTS, testTypes),
  node: withPostgres(`${PACKAGE_TESTS}/node`),
  browser: withPackage(PACKAGE_TESTS, (context) => testWithNode(`${PACKAGE_TESTS}/browser`, context)),
  playground: siteStage("playground", "www"),
  copilot: siteStage("copilot", "examples/copilot"),
  "support-chat": siteStage("support-chat", "examples/support-chat", [".", "worker"]),
  "on-device": withPackage(ON_DEVICE, ({ env }) => run("tsc", ["--project", ON_DEVICE], { env })),
  workerd: withPackage(PACKAGE_TESTS, (context) => testWithNode(`${PACKAGE_TESTS}/workerd`, context)),
  docs: withPostgres(`${PACKAGE_TESTS}/docs`),
  runtimes: withPackage(RUNTIME_TESTS, testQuickRuntimes, nodeVersions),
};

const STAGES = {
  ...USUAL_STAGES,
  "slow-runtimes": withPackage(RUNTIME_TESTS, testSlowRuntimes, (env) => [
    ...nodeVersions(env),
    firefox(env),
  ]),
};

async function clippy({ env }) {
  const denyWarnings = ["--", "--deny", "warnings"];
  await run("cargo", ["clippy", "--quiet", "--locked", "--workspace", "--all-targets", ...denyWarnings], {
    env,
  });
  const forWasm = ["clippy", "--quiet", "--locked", "--target", WASM_TARGET];
  const builds = [
    ["--test", "wasm", "--test", "web", "--example", "web"],
    // Tests open the private modules, so only these two find dead code and a public item without docs.
    ["--lib"],
    ["--lib", "--no-default-features", "--features", "js"],
    ["--package", "agentfold-search"],
  ];
  for (const build of builds) await run("cargo", [...forWasm, ...build, ...denyWarnings], { env });
}

async function build({ env, onSkip }) {
  if (env.AGENTFOLD_TARBALL) onSkip({ reason: "AGENTFOLD_TARBALL is set" });
  else await buildPackage(env);
}

async function testSize() {
  checkSizes(await measureSizes(PACKAGE_TESTS), (await readConfig())["size-budget"]);
}

async function testTypes({ env }) {
  for (const project of TYPE_PROJECTS)
    await run("tsc", ["--project", `${PACKAGE_TESTS}/types/${project}`], { env });
}

/** A stage that tests the site in `project` as `scripts/NAME.mjs` serves it. The tests find it in `NAME_URL`. */
function siteStage(name, project, typeProjects = ["."]) {
  async function test(context) {
    const { url, stop } = await startSite(name, context.env);
    try {
      const env = { ...context.env, [`${name.toUpperCase().replace("-", "_")}_URL`]: url };
      for (const folder of typeProjects) await run("tsc", ["--project", `${project}/${folder}`], { env });
      await testWithNode(`${PACKAGE_TESTS}/${name}`, { ...context, env });
    } finally {
      stop();
    }
  }
  return withPackage(PACKAGE_TESTS, test, () => [nodeModules(project)]);
}

async function testQuickRuntimes(context) {
  const env = await withNodeVersions(context.env);
  await testWithNode(`${RUNTIME_TESTS}/quick`, { ...context, env });
}

async function testSlowRuntimes(context) {
  const env = await withFirefox(await withNodeVersions(context.env));
  await testWithNode(`${RUNTIME_TESTS}/slow`, { ...context, env, timeoutMs: SLOW_TEST_TIMEOUT_MS });
}

/** A stage that calls `test` once the package is installed in `project`. */
function withPackage(project, test, moreRequirements = () => []) {
  return {
    requirements: (env) => [nodeModules(project), ...moreRequirements(env)],
    async run(context) {
      const tarball = await installPackage(project, context.env);
      await test({ ...context, env: { ...context.env, AGENTFOLD_TARBALL: tarball } });
    },
  };
}

/** A stage for the package's tests in `folder`, some of which start a database. */
function withPostgres(folder) {
  async function test(context) {
    await providePostgres(context.env);
    await testWithNode(folder, context);
  }
  return withPackage(PACKAGE_TESTS, test, postgresRequirements);
}

function chooseStages(names) {
  const all = Object.keys(STAGES);
  if (names.includes("all")) return all;
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new Error(`There is no stage named "${unknown}". The stages are: ${all.join(", ")}.`);
  return names.length > 0 ? names : Object.keys(USUAL_STAGES);
}

async function setUp(names) {
  const forStages = names.flatMap((name) => STAGES[name].requirements?.(process.env) ?? []);
  announce([...testRequirements(process.env), ...forStages]);
  return { ...(await testEnvironment(process.env)), npm_config_update_notifier: "false" };
}

/** Gives the names of the stages that `failed`, and the `skips` of all. */
async function runStages(names, env) {
  const failed = [];
  const skips = [];
  for (const stage of names) {
    console.log(`\n== ${stage}`);
    const onSkip = (skip) => skips.push({ stage, ...skip });
    try {
      await STAGES[stage].run({ env, timeoutMs: TEST_TIMEOUT_MS, onSkip });
    } catch (error) {
      console.error(error.message);
      failed.push(stage);
    }
  }
  return { failed, skips };
}

function stagesLeftOut(names) {
  const others = Object.keys(STAGES).filter((stage) => !names.includes(stage));
  return others.map((stage) => ({ stage, reason: "not asked for: `npm test -- all` runs every stage" }));
}

async function main() {
  const names = chooseStages(process.argv.slice(2));
  const env = await setUp(names).catch((error) => {
    throw new Error(`${error.message}\nSkipped: every stage (the tools could not be set up).`);
  });
  const { failed, skips } = await runStages(names, env);

  if (failed.length > 0) {
    console.log(`\nFailed stages: ${failed.join(", ")}`);
    process.exitCode = 1;
  } else {
    console.log(`\nPassed stages: ${names.join(", ")}`);
  }
  console.log(describeSkips([...stagesLeftOut(names), ...skips]));
}

await runCommand(main);
