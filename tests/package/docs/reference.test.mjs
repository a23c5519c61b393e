import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { test } from "node:test";
import { toMarkdown } from "../../../scripts/reference/markdown.mjs";
import { INSTALLED, installedEntries, readInstalled } from "./support/installed.mjs";
import { API_REFERENCE, readPage } from "./support/manual.mjs";

const DECLARED_TYPE = /^(?:export )?(?:declare )?(?:interface|type|class|const) ([A-Z]\w+)/gm;
const COMMENT = /\/\*[\s\S]*?\*\//g;

const entries = installedEntries();
const exported = [...new Set(entries.flatMap(({ items }) => items ?? []))];

async function declaredNames() {
  const paths = await readdir(new URL("pkg/", INSTALLED), { recursive: true });
  const declarationFiles = paths.filter((path) => path.endsWith(".d.ts"));
  const texts = await Promise.all(declarationFiles.map((path) => readInstalled(`pkg/${path}`)));
  return Array.from(texts.join("\n").matchAll(DECLARED_TYPE), ([, name]) => name);
}

test("the API reference is what `npm run docs` makes of the installed package", () => {
  // Not `equal`, whose report would hold the whole page twice.
  assert.ok(readPage(API_REFERENCE) === toMarkdown(entries), "It is stale: run `npm run docs`.");
});

test("the API reference names every entry", () => {
  const page = readPage(API_REFERENCE);
  const unnamed = entries.map(({ specifier }) => specifier).filter((name) => !page.includes(`\`${name}\``));
  assert.deepEqual(unnamed, []);
});

test("every export has a comment", () => {
  const bare = exported.filter(({ comment }) => !comment).map(({ name }) => name);
  assert.deepEqual(bare, []);
});

test("the API reference shows no private name", async () => {
  const publicNames = exported.map(({ name }) => name);
  const privateNames = (await declaredNames()).filter((name) => !publicNames.includes(name));
  assert.ok(privateNames.includes("HookInput"), "The search for private names has stopped working.");

  const signatures = exported.map(({ code }) => code.replace(COMMENT, "")).join("\n");
  const shown = privateNames.filter((name) => new RegExp(`\\b${name}\\b`).test(signatures));
  assert.deepEqual(shown, []);
  assert.doesNotMatch(signatures, /["\s][#$~]\w/);
});
