import assert from "node:assert/strict";
import { test } from "node:test";
import { toMarkdown } from "../../../scripts/reference/markdown.mjs";
import { installedReference } from "./support/installed.mjs";
import { readPage } from "./support/manual.mjs";

const reference = installedReference();

test("docs/api.md is what `npm run docs` makes of the installed package", () => {
  const generated = toMarkdown(reference);
  // Not `equal`, whose report would hold the whole page twice.
  assert.ok(readPage("docs/api.md") === generated, "It is stale: run `npm run docs`.");
});

test("every export has a comment", () => {
  const exported = new Set(reference.entries.flatMap(({ items }) => items ?? []));
  const bare = [...exported].filter(({ comment }) => !comment).map(({ name }) => name);
  assert.deepEqual(bare, []);
});
