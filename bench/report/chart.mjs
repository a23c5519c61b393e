// Draws a panel of bars for each workload. There is no background, and every colour suits light and dark ones.

import { CONTENDERS } from "../contenders/index.mjs";
import { WORKLOADS } from "../sample/workloads.mjs";
import { rounded } from "./markdown.mjs";

const COLUMNS = 2;
const PANEL = { width: 420, height: 208 };
const TOP = 44;
const MARGIN = 12;
const LINE_HEIGHT = 22;
const BAR = { left: 132, longest: 211, height: 14 };
const GREY = "#767f8b";
const ACCENT = "#d4601a";

const STYLES = {
  subject: { bar: `fill="${ACCENT}"`, text: `fill="${ACCENT}" font-weight="600"` },
  peer: { bar: `fill="${GREY}"`, text: "" },
  limit: { bar: `fill="none" stroke="${GREY}"`, text: 'font-style="italic"' },
};

const CAPTION = "Client CPU in Node. Shorter is better. The outlined bare loops are limits, not libraries.";

export function drawChart(rows) {
  const width = COLUMNS * PANEL.width;
  const height = TOP + Math.ceil(rows.length / COLUMNS) * PANEL.height - LINE_HEIGHT;
  const frame = `width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`;
  const font = `font-family="system-ui, sans-serif" font-size="13" fill="${GREY}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" ${frame} ${font}>`,
    `<title>${CAPTION}</title>`,
    `<text x="${MARGIN}" y="22" font-size="14">${CAPTION}</text>`,
    ...rows.flatMap(drawPanel),
    "</svg>\n",
  ].join("\n");
}

function drawPanel({ workload, figures }, index) {
  const x = MARGIN + (index % COLUMNS) * PANEL.width;
  const y = TOP + Math.floor(index / COLUMNS) * PANEL.height;
  const { unit } = WORKLOADS[workload];
  const values = Object.entries(figures).map(([name, { ms }]) => ({ name, value: ms * unit.factor }));
  const largest = Math.max(...values.map(({ value }) => value));
  return [
    `<g transform="translate(${x} ${y})">`,
    `<text y="14"><tspan font-size="15" font-weight="700">${workload}</tspan><tspan dx="8">${unit.name}</tspan></text>`,
    ...values.flatMap((bar, line) => drawBar(bar, largest, (line + 1) * LINE_HEIGHT + 4)),
    "</g>",
  ];
}

function drawBar({ name, value }, largest, top) {
  const { title, kind } = CONTENDERS[name];
  const { bar, text } = STYLES[kind];
  const length = Math.max(1, Math.round((value / largest) * BAR.longest));
  const baseline = top + BAR.height - 2;
  return [
    `<text x="${BAR.left - 8}" y="${baseline}" text-anchor="end" ${text}>${title}</text>`,
    `<rect x="${BAR.left}" y="${top}" width="${length}" height="${BAR.height}" rx="2" ${bar}/>`,
    `<text x="${BAR.left + length + 6}" y="${baseline}" ${text}>${rounded(value)}</text>`,
  ];
}
