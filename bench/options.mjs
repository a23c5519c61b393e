// The command line. This module runs before `npm ci`, so it imports nothing from npm.

import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { CONTENDERS } from "./contenders/index.mjs";
import { WORKLOADS } from "./sample/workloads.mjs";

const CHOICES = {
  parts: ["node", "sizes", "scaling", "memory", "scripts", "chromium", "workerd", "protocols"],
  contenders: Object.keys(CONTENDERS),
  workloads: Object.keys(WORKLOADS),
};

export const USAGE = `npm run bench -- [options]

--parts a,b       ${CHOICES.parts.join(", ")}
--contenders a,b  ${CHOICES.contenders.join(", ")}
--workloads a,b   ${CHOICES.workloads.join(", ")}
--runs N          Samples for each timing. Default: 3 for node, scaling and scripts, and 2 for the others
--against PATH    Time that tarball of agentfold too, and print how this build compares with it
--write           Put the tables in docs/performance.md and the chart in docs/performance.svg`;

export function readOptions(args) {
  const text = { type: "string" };
  const flag = { type: "boolean" };
  const options = {
    parts: text,
    contenders: text,
    workloads: text,
    runs: text,
    against: text,
    write: flag,
    help: flag,
  };
  const { values } = parseArgs({ args, options });

  if (values.runs !== undefined && !/^[1-9]\d*$/.test(values.runs)) {
    throw new Error(`--runs takes a number from 1 up, and got "${values.runs}".`);
  }
  if (values.against !== undefined && !existsSync(values.against)) {
    throw new Error(`--against takes a tarball, and there is no "${values.against}".`);
  }
  const narrowed = Object.keys(CHOICES).find((name) => name in values);
  if (values.write && narrowed)
    throw new Error(`--write replaces every table, so it takes no --${narrowed}.`);

  return {
    ...values,
    parts: choose("parts", values.parts),
    contenders: choose("contenders", values.contenders),
    workloads: choose("workloads", values.workloads),
    runs: values.runs && Number(values.runs),
  };
}

function choose(option, list) {
  const all = CHOICES[option];
  const names = list?.split(",") ?? all;
  const unknown = names.find((name) => !all.includes(name));
  if (unknown !== undefined) throw new Error(`--${option} has no "${unknown}". It takes: ${all.join(", ")}.`);
  return all.filter((name) => names.includes(name));
}
