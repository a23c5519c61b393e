// A script can start 1,000 calls at once, and each sandbox takes megabytes of memory.

const MOST_SANDBOXES = 8;

const waiting: (() => void)[] = [];
let busyCount = 0;

export async function whenSandboxIsFree<Result>(work: () => Promise<Result>): Promise<Result> {
  if (busyCount < MOST_SANDBOXES) busyCount++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else busyCount--;
  }
}
