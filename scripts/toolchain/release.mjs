// Installs programs as their makers released them on GitHub.

import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { ensureCached } from "./cache.mjs";
import { download } from "./download.mjs";
import { cacheDirectory } from "./paths.mjs";
import { runQuietly, versionOf } from "./programs.mjs";

const MACHINE = `${process.platform}-${process.arch}`;
/** Some firewalls drop a request without a word, which must not hold up the next source. */
const SILENCE_MS = 5000;

/**
 * A source that unpacks a release into the `bin` directory of the cache entry `entry`.
 * `archives` maps a machine, such as "linux-x64", to `{ file, sha256? }`: a .tar.gz that holds one folder.
 * Each of `programs` must then run, and say that it is `version`.
 */
export function fromRelease(entry, { repository, tag, archives, programs = [], version }) {
  const archive = archives[MACHINE];

  async function unpack(directory) {
    const url = `https://github.com/${repository}/releases/download/${tag}/${archive.file}`;
    const saved = join(directory, archive.file);
    const bin = join(directory, "bin");
    await mkdir(bin, { recursive: true });
    await download(url, saved, { sha256: archive.sha256, silenceMs: SILENCE_MS });
    await runQuietly("tar", ["-xzf", saved, "--strip-components=1"], { cwd: bin });
    await rm(saved);
    for (const program of programs) checkVersion(bin, program, version);
  }

  return {
    origin: "from GitHub",
    destination: cacheDirectory,
    seconds: 5,
    obstacle: archive ? undefined : `No release is known for ${MACHINE}.`,
    install: () => ensureCached(entry, unpack),
  };
}

function checkVersion(bin, program, expected) {
  const found = versionOf(join(bin, program));
  if (!found) throw new Error(`The released ${program} does not run on this machine.`);
  if (found !== expected) throw new Error(`The released ${program} is version ${found}, not ${expected}.`);
}
