// A script can start 1,000 calls at once, and as many workers would stall the browser.

const MOST_WORKERS = 4;

const waiting: (() => void)[] = [];
let busyCount = 0;

export async function whenWorkerIsFree<Result>(work: () => Promise<Result>): Promise<Result> {
  if (busyCount < MOST_WORKERS) busyCount++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else busyCount--;
  }
}
