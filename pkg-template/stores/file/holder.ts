// The name of a lock's holder, `<pid>.<birth>.<nonce>`, from which others can tell whether it is alive.

import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { hasCode } from "./disk.js";

const UNKNOWN_BIRTH = "unknown";
/** Among the fields of /proc/<pid>/stat that follow the command's name. */
const STATE_FIELD = 0;
const START_TIME_FIELD = 19;

export async function newHolder(): Promise<string> {
  const birth = (await inspect(process.pid))?.birth ?? UNKNOWN_BIRTH;
  return `${process.pid}.${birth}.${randomUUID()}`;
}

export async function isAlive(holder: string): Promise<boolean> {
  const [, digits, birth] = /^([1-9]\d*)\.([^.]+)\./.exec(holder) ?? [];
  const pid = Number(digits);
  if (!digits || !processExists(pid)) return false;
  const found = await inspect(pid);
  if (!found) return true;
  return !found.isZombie && (birth === UNKNOWN_BIRTH || birth === found.birth);
}

/** Throws if it may not ask, as in Deno without `--allow-run`: a guess could free a live holder's lock. */
function processExists(pid: number): boolean {
  try {
    // Signal 0 only asks.
    process.kill(pid, 0);
    return true;
  } catch (error) {
    if (hasCode(error, "ESRCH")) return false;
    if (hasCode(error, "EPERM")) return true;
    throw error;
  }
}

/** Only Linux answers. `birth` tells a process from a later one with its pid, as in a restarted container. */
async function inspect(pid: number): Promise<{ birth: string; isZombie: boolean } | undefined> {
  try {
    const boot = await readFile("/proc/sys/kernel/random/boot_id", "utf8");
    const stat = await readFile(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { birth: `${boot.trim()}-${fields[START_TIME_FIELD]}`, isZombie: fields[STATE_FIELD] === "Z" };
  } catch {
    return undefined;
  }
}
