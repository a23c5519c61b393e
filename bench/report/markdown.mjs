// Tables and numbers, as the report shows them.

import { CONTENDERS } from "../contenders/index.mjs";
import { WORKLOADS } from "../sample/workloads.mjs";

export function section(title, ...texts) {
  return { markdown: blocks(`### ${title}`, ...texts) };
}

/** Joins paragraphs and tables, leaving out those that are missing. */
export function blocks(...texts) {
  return texts.filter(Boolean).join("\n\n");
}

/** Gives nothing for no rows. */
export function table(header, rows) {
  if (rows.length === 0) return undefined;
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [header, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

/** A column for each contender, from the rows that `measure` gives. */
export function timingTable(rows) {
  const names = Object.keys(CONTENDERS).filter((name) => rows.some(({ figures }) => name in figures));
  const header = ["Workload", "Unit", ...names.map((name) => CONTENDERS[name].title), "Widest spread"];
  const cells = ({ workload, figures }) => {
    const { unit } = WORKLOADS[workload];
    const timings = names.map((name) => (figures[name] ? rounded(figures[name].ms * unit.factor) : ""));
    const spread = Math.max(...Object.values(figures).map((figure) => figure.spread));
    return [`\`${workload}\``, unit.name, ...timings, spread > 0 ? percent(spread) : ""];
  };
  return table(header, rows.map(cells));
}

export function mediansOf(runs) {
  return runs === 1 ? "One run." : `Medians of ${runs} runs.`;
}

/** Says whether `value` is within `limit`, and otherwise how far over it is. */
export function verdict(value, limit) {
  return value <= limit ? "met" : `**missed** by ${percent(value / limit - 1)}`;
}

/** To three significant digits. */
export function rounded(number) {
  return number.toLocaleString("en", { maximumSignificantDigits: 3 });
}

export function kilobytes(bytes) {
  return `${rounded(bytes / 1000)} KB`;
}

function percent(share) {
  return share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
}
