// Reads the manual: the README and every page in docs/.

import { readdirSync, readFileSync } from "node:fs";

export const ROOT = new URL("../../../../", import.meta.url);

const FENCED_BLOCK = /^(?<indent> *)```(?<language>\w*).*\n(?<code>[\s\S]*?)^\k<indent>```$/gm;

const guides = readdirSync(new URL("docs/", ROOT)).filter((name) => name.endsWith(".md"));

/** Each page's path from the repository's root. */
export const PAGES = ["README.md", ...guides.map((name) => `docs/${name}`)];

export function readPage(path) {
  return readFileSync(new URL(path, ROOT), "utf8");
}

/** Each is { language, code, place }, where `place` is the page and the line. */
export function codeBlocks(path) {
  const text = readPage(path);
  return Array.from(text.matchAll(FENCED_BLOCK), ({ groups: { language, code }, index }) => {
    const line = text.slice(0, index).split("\n").length;
    return { language, code, place: `${path}:${line}` };
  });
}

/** The page without its code blocks. */
export function readProse(path) {
  return readPage(path).replace(FENCED_BLOCK, "");
}
