// Imports point one way, as docs/architecture.md says. tests/runtimes checks the same of the packed sub-paths.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/toolchain/paths.mjs";

/** Each folder that is not the main entry's, with the others that it may import. */
const FOLDERS_BELOW = {
  entries: [],
  stores: [],
  testing: [],
  workflow: [],
  mcp: [],
  chat: [],
  otel: ["workflow"],
  "ai-sdk": ["chat"],
  http: ["chat", "stores"],
  cloudflare: ["chat", "http", "stores"],
};

/** Each is { path, text }, with the path from `folder`, and the text without its line comments. */
function sourcesIn(folder, extension) {
  const paths = readdirSync(join(root, folder), { recursive: true }).filter((it) => it.endsWith(extension));
  return paths.map((path) => {
    const text = readFileSync(join(root, folder, path), "utf8");
    return { path, text: text.replace(/^\s*\/\/.*$/gm, "") };
  });
}

function captures(text, pattern) {
  return Array.from(text.matchAll(pattern), ([, captured]) => captured);
}

/** "wire" for both wire.rs and wire/sse.rs. */
function topOf(path) {
  return path.split(/[/.]/)[0];
}

/** A grouped import gives "{", and one that climbs out of its module gives "super": neither is a module's name. */
function modulesNamedIn({ path, text }) {
  const depth = path.replace(/\/mod\.rs$/, "").split("/").length;
  const climbsToRoot = text.includes("super::".repeat(depth));
  return [...captures(text, /\bcrate::(\w+|\{)/g), ...(climbsToRoot ? ["super"] : [])];
}

const rustFiles = sourcesIn("src", ".rs");
const library = rustFiles.find(({ path }) => path === "lib.rs");
const moduleOrder = captures(library.text, /^(?:pub )?mod (\w+);/gm);

test("a Rust module imports only from those above it in src/lib.rs", () => {
  const imports = rustFiles
    .filter((file) => file !== library)
    .flatMap((file) => modulesNamedIn(file).map((imported) => ({ path: file.path, imported })));
  const againstTheOrder = imports.filter(({ path, imported }) => {
    const allowed = moduleOrder.slice(0, moduleOrder.indexOf(topOf(path)) + 1);
    return !allowed.includes(imported);
  });

  assert.ok(imports.length > 0);
  assert.deepEqual(againstTheOrder, []);
});

test("only src/js knows JavaScript", () => {
  const knowing = rustFiles.filter(({ text }) => /\b(wasm_bindgen|js_sys|web_sys|gloo_net)/.test(text));
  assert.deepEqual(new Set(knowing.map(({ path }) => topOf(path))), new Set(["js"]));
});

test("a folder of the face imports the main entry's modules, and only the folders below it", () => {
  const imports = sourcesIn("pkg-template", ".ts").flatMap(({ path, text }) => {
    const targets = captures(text, /(?:from|import)[ (]"(\.[^"]+)"/g);
    return targets.map((target) => ({ path, imported: topOf(posix.join(posix.dirname(path), target)) }));
  });
  const crossings = imports.filter(
    ({ path, imported }) => imported in FOLDERS_BELOW && imported !== topOf(path),
  );
  const forbidden = crossings.filter(({ path, imported }) => !FOLDERS_BELOW[topOf(path)]?.includes(imported));

  assert.ok(crossings.length > 0);
  assert.deepEqual(forbidden, []);
});
