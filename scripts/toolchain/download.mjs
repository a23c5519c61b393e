import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import { progressReporter } from "./status.mjs";

/** Saves `url` as `destination`, which appears only if the download is whole and matches any `sha256`. */
export async function download(url, destination, { sha256 } = {}) {
  const partial = `${destination}.partial`;
  try {
    const received = await save(url, partial, basename(destination));
    if (sha256 && received !== sha256) throw new Error(`its SHA-256 is ${received}, not ${sha256}`);
    await rename(partial, destination);
  } catch (error) {
    await rm(partial, { force: true });
    // fetch says only "fetch failed" or "terminated", and keeps the reason in `cause`.
    throw new Error(`Could not download ${url}: ${error.cause?.message || error.message}`, { cause: error });
  }
}

/** Gives the SHA-256 of what was saved. fetch itself rejects a body that ends before its stated length. */
async function save(url, path, name) {
  const response = await fetch(url);
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`the server answered ${response.status}`);
  }

  const total = Number(response.headers.get("content-length"));
  const size = total >= 1e6 ? ` (${Math.round(total / 1e6)} MB)` : "";
  const report = progressReporter(`Downloading ${name}${size}`);
  const hash = createHash("sha256");

  async function* measure(chunks) {
    let received = 0;
    for await (const chunk of chunks) {
      hash.update(chunk);
      received += chunk.length;
      if (size) report(received / total);
      yield chunk;
    }
    report(1);
  }

  await pipeline(response.body, measure, createWriteStream(path));
  return hash.digest("hex");
}
