/**
 * Gives a function that reports how much of a task is done, from 0 to 1, on stderr.
 * A terminal gets one line that is redrawn. A log gets a line for each quarter.
 */
export function progressReporter(label) {
  const { isTTY } = process.stderr;
  const step = isTTY ? 1 : 25;
  let shown = -1;

  return (fraction) => {
    const percent = Math.floor((Math.min(fraction, 1) * 100) / step) * step;
    if (percent === shown) return;
    shown = percent;
    // Ending on a carriage return lets an error message start at the margin.
    const ending = isTTY && percent < 100 ? "\r" : "\n";
    process.stderr.write(`  ${label}: ${percent}%${ending}`);
  };
}
