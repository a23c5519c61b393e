import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import { progressReporter } from "./status.mjs";

/** As long as fetch itself waits. */
const DEFAULT_SILENCE_MS = 300_000;

/**
 * Saves `url` as `destination`, which appears only if the download is whole and matches any `sha256`.
 * It fails once the server has sent nothing for `silenceMs`.
 */
export async function download(url, destination, { sha256, silenceMs = DEFAULT_SILENCE_MS } = {}) {
  const partial = `${destination}.partial`;
  const silence = watchForSilence(silenceMs);
  try {
    const received = await save(url, partial, basename(destination), silence);
    if (sha256 && received !== sha256) throw new Error(`its SHA-256 is ${received}, not ${sha256}`);
    await rename(partial, destination);
  } catch (error) {
    await rm(partial, { force: true });
    // fetch says only "fetch failed" or "terminated", and keeps the reason in `cause`.
    throw new Error(`Could not download ${url}: ${error.cause?.message || error.message}`, { cause: error });
  } finally {
    silence.stop();
  }
}

/** `signal` aborts after `ms` with no call of `restart`. */
function watchForSilence(ms) {
  const controller = new AbortController();
  const giveUp = () => controller.abort(new Error(`the server sent nothing for ${ms / 1000} seconds`));
  const timer = setTimeout(giveUp, ms);
  return { signal: controller.signal, restart: () => timer.refresh(), stop: () => clearTimeout(timer) };
}

/** Gives the SHA-256 of what was saved. fetch itself rejects a body that ends before its stated length. */
async function save(url, path, name, silence) {
  const response = await fetch(url, { signal: silence.signal });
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
      silence.restart();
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
