import { findProgram, isCI, runQuietly } from "./programs.mjs";

/** A source that installs `packages` on the machine. */
export function fromDebian(packages, seconds, env) {
  return {
    origin: "with apt-get",
    destination: "the system",
    seconds,
    obstacle: mayInstallSystemPackages(env) ? undefined : "That is done only as root, with CI set.",
    install: () => install(packages, { ...env, DEBIAN_FRONTEND: "noninteractive" }),
  };
}

/** Only a CI machine is ours to change. */
function mayInstallSystemPackages(env) {
  return isCI(env) && process.getuid?.() === 0 && findProgram("apt-get", env) !== undefined;
}

async function install(packages, env) {
  await runQuietly("apt-get", ["update"], { env });
  await runQuietly("apt-get", ["install", "--yes", "--no-install-recommends", ...packages], { env });
}
