import { runAndRead, runQuietly } from "../toolchain/programs.mjs";
import { say } from "../toolchain/status.mjs";

/** The test runner prints this for `#[ignore]`. */
const IGNORED = /^test (?<test>.+) \.\.\. ignored(?:, (?<reason>.+))?$/;
/** tests/core/outside_data.rs prints this for a test whose data is absent. */
const WITHOUT_DATA = /^skipped (?<test>\S+), which reads \S+: (?<reason>.+)$/;

/** Runs `cargo test` with `args`. Whether or not it passes, calls `onSkip({ test, reason })` for each skip. */
export async function testWithCargo(args, { env, onSkip }) {
  const command = ["test", "--locked", ...args];
  say("Compiling the tests");
  await runQuietly("cargo", [...command, "--no-run", "--quiet"], { env });

  // A test may ask for its data more than once.
  const reported = new Set();
  function onLine(line) {
    const skip = readSkip(line);
    if (!skip || reported.has(skip.test)) return;
    reported.add(skip.test);
    onSkip(skip);
  }

  // Without the flag, a failure would leave out the later test programs, and nothing would say so.
  await runAndRead("cargo", [...command, "--no-fail-fast"], { env, onLine });
}

/** The `{ test, reason }` that a line of cargo's output tells of, if any. */
export function readSkip(line) {
  const match = line.match(IGNORED) ?? line.match(WITHOUT_DATA);
  if (!match) return undefined;
  const { test, reason = "marked #[ignore]" } = match.groups;
  return { test, reason };
}
