// The machine and the versions that a report's figures belong to.

import { readFileSync } from "node:fs";
import { availableParallelism, cpus, machine, type } from "node:os";
import { versionOf } from "../../scripts/toolchain/programs.mjs";
import { section, table } from "./markdown.mjs";

const TOOLS = ["esbuild", "playwright-core", "workerd"];

export function describeSetup({ parts }) {
  const libraries = Object.keys(manifestOf("..").devDependencies).filter((name) => !TOOLS.includes(name));
  const rows = [
    ["Machine", `${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${type()} ${machine()}`],
    ["Node", process.versions.node],
    ...(parts.includes("chromium")
      ? [["Chromium", versionOf(process.env.CHROMIUM, process.env) ?? "unknown"]]
      : []),
    ...["workerd", "esbuild", "agentfold", ...libraries].map((name) => [
      `\`${name}\``,
      manifestOf(`../node_modules/${name}`).version,
    ]),
  ];
  return section("Machine and versions", table(["What", "Which"], rows)).markdown;
}

function manifestOf(folder) {
  return JSON.parse(readFileSync(new URL(`${folder}/package.json`, import.meta.url), "utf8"));
}
