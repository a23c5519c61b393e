import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { root } from "../toolchain/paths.mjs";
import { run } from "../toolchain/programs.mjs";

const SKIP_REPORTER = new URL("skip-reporter.mjs", import.meta.url);
/** Node leaves one core free, which on a machine with two means one file at a time. */
const FILES_AT_ONCE = Math.max(2, availableParallelism() - 1);

/** Runs a folder's tests with node:test. Whether or not they pass, calls `onSkip({ test, reason })` for each skip. */
export async function testWithNode(folder, { env, onSkip, timeoutMs }) {
  const files = await listTests(folder);
  const directory = await mkdtemp(join(tmpdir(), "agentfold-"));
  const report = join(directory, "skips.jsonl");
  // Node may fail before it creates the file.
  await writeFile(report, "");
  const reporters = [
    ["--test-reporter=spec", "--test-reporter-destination=stdout"],
    [`--test-reporter=${SKIP_REPORTER}`, `--test-reporter-destination=${report}`],
  ];
  const options = [`--test-timeout=${timeoutMs}`, `--test-concurrency=${FILES_AT_ONCE}`];
  try {
    await run(process.execPath, ["--test", ...options, ...reporters.flat(), ...files], { env });
  } finally {
    const lines = (await readFile(report, "utf8")).split("\n").filter(Boolean);
    for (const line of lines) onSkip(JSON.parse(line));
    await rm(directory, { recursive: true });
  }
}

/** Node 20 takes no pattern, and would run a folder's fixtures too. */
async function listTests(folder) {
  const names = (await readdir(resolve(root, folder))).filter((name) => name.endsWith(".test.mjs"));
  if (names.length === 0) throw new Error(`${folder} holds no tests.`);
  return names.sort().map((name) => join(folder, name));
}
