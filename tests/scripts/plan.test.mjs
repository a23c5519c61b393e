import assert from "node:assert/strict";
import { test } from "node:test";
import { describePlan } from "../../scripts/toolchain/plan.mjs";

const DOWNLOAD = { origin: "from GitHub", destination: "/cache", seconds: 5 };
const COMPILE = { origin: "from source", destination: "/cache", seconds: 120 };
const NPM = { origin: "with npm", destination: "/checkout", seconds: 50 };
const BUILD = { name: "the package", isMet: false, isRoutine: true, sources: [NPM] };

function missing(name, ...sources) {
  return { name, isMet: false, sources };
}

test("a plan gives the time, and each missing thing once under its destination", () => {
  const plan = describePlan([
    missing("a linker", DOWNLOAD, COMPILE),
    missing("libraries", NPM),
    { name: "a formatter", isMet: true, sources: [COMPILE] },
    missing("a model", DOWNLOAD),
    missing("libraries", NPM),
  ]);
  assert.deepEqual(plan.split("\n"), [
    "Setting up takes about a minute on two cores and a fast connection. Later runs skip it.",
    "Into /cache:",
    "  a linker from GitHub, else from source (about 2 minutes more)",
    "  a model from GitHub",
    "Into /checkout:",
    "  libraries with npm",
  ]);
});

test("a plan leaves out a source that cannot be tried", () => {
  const plan = describePlan([missing("a linker", { ...DOWNLOAD, obstacle: "No release." }, COMPILE)]);
  assert.match(plan, /takes about 2 minutes/);
  assert.match(plan, /^ {2}a linker from source$/m);
});

test("there is no plan when nothing is missing", () => {
  assert.equal(describePlan([{ name: "a linker", isMet: true, sources: [DOWNLOAD] }]), undefined);
});

test("routine work is listed in a plan, but does not make one", () => {
  assert.equal(describePlan([BUILD]), undefined);
  assert.match(describePlan([BUILD, missing("a linker", DOWNLOAD)]), /the package/);
});
