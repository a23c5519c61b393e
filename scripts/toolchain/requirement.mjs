// A requirement is something that a script needs before it can work: `{ name, isMet, sources, advice? }`.
// `advice` says what the user can do if every source fails. The sources are in order of preference, and each has:
//
//   origin       completes "Installing NAME", as "from conda-forge" does
//   destination  where it writes
//   seconds      about how long it takes, on two cores and a fast connection
//   obstacle     why it cannot be tried on this machine, if so
//   install()    does the work

import { say } from "./status.mjs";

/** Meets the requirement from the first source that works. Failures are told only if every source fails. */
export async function provide({ name, isMet, sources, advice }) {
  if (isMet) return;

  const failures = [];
  let isFallback = false;
  for (const { origin, obstacle, install } of sources) {
    if (obstacle) {
      failures.push(`- ${origin}: ${obstacle}`);
      continue;
    }
    say(`Installing ${name} ${origin}${isFallback ? " instead" : ""}`);
    try {
      await install();
      return;
    } catch (error) {
      failures.push(`- ${origin}: ${error.message.replaceAll("\n", "\n    ")}`);
      isFallback = true;
    }
  }
  throw new Error([`Could not install ${name}`, ...failures, advice].filter(Boolean).join("\n"));
}
