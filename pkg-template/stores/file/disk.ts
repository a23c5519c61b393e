import { type FileHandle, mkdir, open, readdir, stat } from "node:fs/promises";
import { dirname } from "node:path";

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** Gives `undefined` if `operation` fails because a file or directory is not there. */
export async function unlessMissing<Result>(operation: Promise<Result>): Promise<Result | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

/** Not `access`, for which Deno wants a further permission. */
export async function exists(path: string): Promise<boolean> {
  return (await unlessMissing(stat(path))) !== undefined;
}

export async function namesIn(directory: string): Promise<string[]> {
  return (await unlessMissing(readdir(directory))) ?? [];
}

export async function withFile<Result>(
  path: string,
  flags: string,
  use: (file: FileHandle) => Promise<Result>,
): Promise<Result> {
  const file = await open(path, flags);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

/** Writes a new file, or with "a" appends to one. */
export function writeSynced(path: string, text: string, flags: "wx" | "a" = "wx"): Promise<void> {
  return withFile(path, flags, async (file) => {
    await file.writeFile(text);
    await file.sync();
  });
}

/** Makes the names in a directory survive a loss of power. */
export async function syncDirectory(path: string): Promise<void> {
  // Windows has no way to do so.
  if (process.platform !== "win32") await withFile(path, "r", (directory) => directory.sync());
}

/** Syncs the parent even if `path` was there, as whoever made it may have died before doing so. */
export async function makeSyncedDirectory(path: string): Promise<void> {
  const parent = dirname(path);
  if (parent !== path && !(await exists(parent))) await makeSyncedDirectory(parent);
  await mkdir(path, { recursive: true });
  await syncDirectory(parent);
}
