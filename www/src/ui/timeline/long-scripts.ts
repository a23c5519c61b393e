import type { Bar } from "../../state/timeline";

interface ShownBar {
  bar: Bar;
  /** How many of a script's rows are left out after this one. */
  hiddenAfter: number;
}

/** Keeps the first `limit` rows of each script, with what lies below those. */
export function shortenScripts(bars: Bar[], limit: number): ShownBar[] {
  const shown: ShownBar[] = [];
  let script: Bar | undefined;
  let rowCount = 0;
  for (const bar of bars) {
    if (script && bar.depth <= script.depth) script = undefined;
    const isRow = script !== undefined && bar.depth === script.depth + 1;
    if (isRow) rowCount++;
    const last = shown.at(-1);
    if (!script || rowCount <= limit) shown.push({ bar, hiddenAfter: 0 });
    else if (isRow && last) last.hiddenAfter++;
    if (!script && bar.kind === "script") [script, rowCount] = [bar, 0];
  }
  return shown;
}
