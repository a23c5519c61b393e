// Provides Firefox.

import { join } from "node:path";
import { fromCondaForge } from "./conda.mjs";
import { locateProgram } from "./programs.mjs";

const CANDIDATES = ["firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"];
const CONDA_VERSION = "157.0";

/** Extends `env` with FIREFOX, as a full path. */
export async function withFirefox(env) {
  const installed = locateProgram("FIREFOX", CANDIDATES, env);
  if (installed) return { ...env, FIREFOX: installed };

  const bin = await fromCondaForge(`firefox-${CONDA_VERSION}`, [`firefox=${CONDA_VERSION}`]);
  if (!bin) throw new Error("These tests need Firefox. Install it, or set FIREFOX to its path.");
  return { ...env, FIREFOX: join(bin, "firefox") };
}
