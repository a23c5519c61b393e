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
  code: [],
  chat: [],
  transports: [],
  memory: ["stores"],
  otel: ["workflow"],
  convert: ["chat"],
  page: ["chat", "stores"],
  react: ["page"],
  "ai-sdk": ["chat", "convert", "page"],
  openai: ["chat", "convert"],
  http: ["chat", "stores"],
  cloudflare: ["chat", "http", "stores", "transports"],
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

test("only the binding and the web host know JavaScript", () => {
  const knowing = rustFiles.filter(({ text }) => /\b(wasm_bindgen|js_sys|web_sys|gloo_)/.test(text));
  assert.deepEqual(new Set(knowing.map(({ path }) => topOf(path))), new Set(["js", "platform", "web"]));
});

test("only the binding knows of callbacks and envelopes", () => {
  const knowing = rustFiles.filter(({ text }) => /\b(Callback|Thrown|Held)\b|"held"/.test(text));
  assert.deepEqual(new Set(knowing.map(({ path }) => topOf(path))), new Set(["js"]));
});

/** The files that import themselves, directly or through others. `imports` maps a file to those that it imports. */
function filesInCircles(imports) {
  return [...imports.keys()].filter((start) => {
    const reached = new Set(imports.get(start));
    for (const file of reached) {
      for (const next of imports.get(file) ?? []) reached.add(next);
    }
    return reached.has(start);
  });
}

for (const folder of ["run", "agent", "workflow", "tool"]) {
  test(`the files of src/${folder} import each other by name, and in no circle`, () => {
    const files = sourcesIn(`src/${folder}`, ".rs");
    const imports = new Map(files.map(({ path, text }) => [topOf(path), captures(text, /super::(\w+|\{)/g)]));
    const unnamed = [...imports.values()].flat().filter((imported) => !imports.has(imported));

    assert.deepEqual(unnamed, []);
    assert.deepEqual(filesInCircles(imports), []);
  });
}

test("the files of the face import each other in no circle, not even for types", () => {
  const imports = new Map();
  for (const { path, text } of sourcesIn("pkg-template", ".ts")) {
    const targets = captures(text, /from "(\.[^"]+)\.js"/g);
    imports.set(
      path,
      targets.map((target) => `${posix.join(posix.dirname(path), target)}.ts`),
    );
  }
  assert.ok(imports.get("agent.ts").includes("run.ts"));
  assert.deepEqual(filesInCircles(imports), []);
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
