import assert from "node:assert/strict";
import { test } from "node:test";
import { toMarkdown } from "../../../scripts/reference/markdown.mjs";
import { installedReference } from "./support/installed.mjs";
import { readPage } from "./support/manual.mjs";

test("docs/api.md is what `npm run docs` makes of the installed package", () => {
  const generated = toMarkdown(installedReference());
  // Not `equal`, whose report would hold the whole page twice.
  assert.ok(readPage("docs/api.md") === generated, "It is stale: run `npm run docs`.");
});
