// Tells the user what is going on, from tasks that may run at the same time. It writes to stderr only: stdout may be
// a caller's data, as in `npm pack --json`.

const { stderr } = process;
/** Progress leaves the cursor at the margin, so this erases it. */
const ERASE_LINE = stderr.isTTY ? "\x1b[K" : "";

/** Prints `text` in place of any progress. Resolves once it is written. */
export function say(text) {
  return new Promise((resolve) => stderr.write(`${ERASE_LINE}${text}\n`, resolve));
}

/** Gives a function that shows how much of a task is done, from 0 to 1. Only a terminal gets it, until the task ends. */
export function progressReporter(label) {
  let shown;
  return (fraction) => {
    const percent = Math.floor(fraction * 100);
    if (!stderr.isTTY || percent === shown) return;
    shown = percent;
    stderr.write(percent < 100 ? `${ERASE_LINE}  ${label}: ${percent}%\r` : ERASE_LINE);
  };
}
