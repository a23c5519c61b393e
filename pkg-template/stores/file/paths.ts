import { createHash } from "node:crypto";
import { join } from "node:path";

/** Hashes UTF-16, because UTF-8 would give every lone surrogate the same bytes. */
export function fileName(text: string): string {
  return createHash("sha256").update(text, "utf16le").digest("hex");
}

export function isFileName(name: string): boolean {
  return /^[0-9a-f]{64}$/.test(name);
}

export function logsPath(root: string): string {
  return join(root, "logs");
}

/** The directory with all that is kept of one id, so that one rename deletes all of it. */
export function logPath(root: string, id: string): string {
  return join(logsPath(root), fileName(id));
}

export function lockPath(root: string, id: string): string {
  return join(root, "locks", fileName(id));
}
