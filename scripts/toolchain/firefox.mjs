// Provides Firefox.

import { join } from "node:path";
import { cachedBin, isCached } from "./cache.mjs";
import { fromCondaForge } from "./conda.mjs";
import { locateProgram } from "./programs.mjs";
import { provide } from "./requirement.mjs";

const CANDIDATES = ["firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"];
const CONDA_VERSION = "157.0";
const ENTRY = `firefox-${CONDA_VERSION}`;

/** The requirement of Firefox, with the `path` that it has once it is met. */
export function firefox(env) {
  const installed = locateProgram("FIREFOX", CANDIDATES, env);
  return {
    name: "Firefox",
    isMet: installed !== undefined || isCached(ENTRY),
    path: installed ?? join(cachedBin(ENTRY), "firefox"),
    sources: [fromCondaForge(ENTRY, [`firefox=${CONDA_VERSION}`], 30)],
    advice: "Install it yourself, or set FIREFOX to its path.",
  };
}

/** Extends `env` with FIREFOX, as a full path. */
export async function withFirefox(env) {
  const requirement = firefox(env);
  await provide(requirement);
  return { ...env, FIREFOX: requirement.path };
}
