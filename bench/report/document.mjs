// Puts a report in the docs.

import { readFile, writeFile } from "node:fs/promises";

const PAGE = new URL("../../docs/performance.md", import.meta.url);
const CHART = new URL("../../docs/performance.svg", import.meta.url);
const START = "<!-- figures: start -->";
const END = "<!-- figures: end -->";

export async function writeDocument(markdown, chart) {
  const page = await readFile(PAGE, "utf8");
  const [start, end] = [page.indexOf(START), page.indexOf(END)];
  if (start < 0 || end < start) throw new Error(`docs/performance.md needs "${START}" and then "${END}".`);
  await writeFile(PAGE, `${page.slice(0, start)}${START}\n\n${markdown}\n\n${page.slice(end)}`);
  await writeFile(CHART, chart);
}
