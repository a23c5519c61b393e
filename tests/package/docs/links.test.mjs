// The manual stands alone, in the repository and in the tarball: each link leads somewhere, and each page can be found.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { test } from "node:test";
import { anchorsOf } from "../../../scripts/reference/markdown.mjs";
import { isShipped } from "./support/installed.mjs";
import { PAGES, ROOT, readProse } from "./support/manual.mjs";

const LINK = /\]\((?!https?:)(?<file>[^)#\s]*)(?:#(?<anchor>[^)\s]*))?\)/g;
const HEADING = /^#+ (.*)$/gm;

/** Each is { path, anchor }, with the path from the repository's root. */
function linksOn(page) {
  return Array.from(readProse(page).matchAll(LINK), ({ groups: { file, anchor } }) => {
    const path = file ? posix.join(posix.dirname(page), file) : page;
    return { path, anchor };
  });
}

function anchorsOn(page) {
  const headings = Array.from(readProse(page).matchAll(HEADING), ([, heading]) => heading);
  return anchorsOf(headings);
}

function resolves({ path, anchor }) {
  if (path.startsWith("..") || !existsSync(new URL(path, ROOT))) return false;
  return anchor === undefined || anchorsOn(path).includes(anchor);
}

for (const page of PAGES) {
  test(`every link on ${page} resolves`, () => {
    const broken = linksOn(page).filter((link) => !resolves(link));
    assert.deepEqual(broken, []);
  });
}

test("the tarball has all that its pages link to", () => {
  const links = PAGES.filter(isShipped).flatMap(linksOn);
  const missing = links.filter(({ path }) => !isShipped(path));
  assert.deepEqual(missing, []);
});

test("the README links to every page in the tarball, and CONTRIBUTING.md to the others", () => {
  const unlisted = PAGES.filter((page) => {
    const index = isShipped(page) ? "README.md" : "CONTRIBUTING.md";
    return page !== index && !linksOn(index).some(({ path }) => path === page);
  });
  assert.deepEqual(unlisted, []);
});
