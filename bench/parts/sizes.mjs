// The size of each contender's bundle, of agentfold's two entries for browsers, and of its sub-paths.

import { readFile } from "node:fs/promises";
import { gzippedSize, measureSizes, measureSubPaths, SIZE_TITLES } from "../../scripts/size.mjs";
import { bundleContender } from "../bundle.mjs";
import { CONTENDERS } from "../contenders/index.mjs";
import { kilobytes, section, table } from "../report/markdown.mjs";

export async function sizesPart({ contenders }) {
  const own = contenders.includes("agentfold") ? [await entryTable(), await subPathTable()] : [];
  return section("Size", await bundleTable(contenders), ...own);
}

async function bundleTable(contenders) {
  const rows = [];
  for (const name of contenders) {
    const { title, allProtocols } = CONTENDERS[name];
    const one = await bundleOf(name, "openai-compat");
    const four = allProtocols ? kilobytes(gzippedSize(await bundleOf(name, "all-protocols"))) : "";
    rows.push([title, kilobytes(one.length), kilobytes(gzippedSize(one)), four]);
  }
  const columns = ["One protocol, minified", "One protocol, gzipped", "Four protocols, gzipped"];
  return table(["An agent with one tool", ...columns], rows);
}

async function bundleOf(name, protocol) {
  return readFile(await bundleContender(name, protocol, "browser"));
}

async function entryTable() {
  const sizes = await measureSizes("bench");
  const rows = Object.entries(SIZE_TITLES).map(([key, title]) => [title, kilobytes(sizes[key])]);
  return table(["All of agentfold's main entry", "Gzipped"], rows);
}

async function subPathTable() {
  const rows = (await measureSubPaths("bench")).map(([name, bytes]) => [`\`${name}\``, kilobytes(bytes)]);
  return table(["All of a sub-path", "Adds to the main entry, gzipped"], rows);
}
