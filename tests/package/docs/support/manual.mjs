// Reads the project's pages: those at its root, and every page in docs/.

import { readdirSync, readFileSync } from "node:fs";

export const ROOT = new URL("../../../../", import.meta.url);

/** `npm run docs` writes it. Its blocks are declarations, not examples. */
export const API_REFERENCE = "docs/api.md";

const FENCED_BLOCK = /^(?<indent> *)```(?<language>\w*).*\n(?<code>[\s\S]*?)^\k<indent>```$/gm;
const FILE_NAME_COMMENT = /^(?:\/\/|<!--) (?<name>[\w-]+\.\w+)(?: -->)?\n/;
/** Any other language is an example, so that a block cannot escape by a new spelling, such as "jsx". */
const NOT_EXAMPLES = ["", "text", "sh", "json", "jsonc", "toml", "rust"];

const inDocs = readdirSync(new URL("docs/", ROOT), { recursive: true }).filter((name) =>
  name.endsWith(".md"),
);

/** Each page's path from the repository's root. */
export const PAGES = ["README.md", "CONTRIBUTING.md", ...inDocs.sort().map((name) => `docs/${name}`)];

export function readPage(path) {
  return readFileSync(new URL(path, ROOT), "utf8");
}

/**
 * Each is { language, code, place, fileName, project }. `place` is the page and the line. `project` maps file names
 * to code: it has this block, and the latest version of each file that the page has named before it.
 */
export function examplesOn(path) {
  if (path === API_REFERENCE) return [];
  const text = readPage(path);
  const namedFiles = {};
  const examples = [];
  for (const { groups, index } of text.matchAll(FENCED_BLOCK)) {
    const { language, code } = groups;
    if (NOT_EXAMPLES.includes(language)) continue;
    const name = code.match(FILE_NAME_COMMENT)?.groups.name;
    if (name) namedFiles[name] = code;
    const fileName = name ?? `example.${language}`;
    const place = `${path}:${text.slice(0, index).split("\n").length}`;
    examples.push({ language, code, place, fileName, project: { ...namedFiles, [fileName]: code } });
  }
  return examples;
}

/** The page without its code blocks. */
export function readProse(path) {
  return readPage(path).replace(FENCED_BLOCK, "");
}
