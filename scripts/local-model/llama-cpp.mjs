// Provides llama.cpp's server program.

import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { cachePath, ensureCached, isCached } from "../toolchain/cache.mjs";
import { fromCondaForge } from "../toolchain/conda.mjs";
import { download } from "../toolchain/download.mjs";
import { findProgram, runQuietly } from "../toolchain/programs.mjs";

const PROGRAM = "llama-server";
const BUILD = "9222";
const RELEASE_ENTRY = `llama.cpp-${BUILD}-release`;
const RELEASE_URL = `https://github.com/ggml-org/llama.cpp/releases/download/b${BUILD}`;
const RELEASE_PLATFORMS = {
  "linux-x64": "ubuntu-x64",
  "linux-arm64": "ubuntu-arm64",
  "darwin-x64": "macos-x64",
  "darwin-arm64": "macos-arm64",
};

export const INSTALLATION_ADVICE =
  `Put a ${PROGRAM} of build ${BUILD} or later on your PATH (with Homebrew: \`brew install llama.cpp\`), ` +
  "or install micromamba, and try again.";

/** The path of llama-server: the one on PATH, else conda-forge's, else the one that its makers released. */
export async function ensureLlamaServer() {
  const installed = findProgram(PROGRAM);
  if (installed) return installed;
  if (isCached(RELEASE_ENTRY)) return join(cachePath(RELEASE_ENTRY), PROGRAM);

  const bin = await fromCondaForge(`llama.cpp-${BUILD}`, [`llama.cpp=${BUILD}`]);
  return join(bin ?? (await fromRelease()), PROGRAM);
}

async function fromRelease() {
  try {
    return await ensureCached(RELEASE_ENTRY, `llama.cpp's release b${BUILD}`, unpackRelease);
  } catch (error) {
    throw new Error(`${error.message}\n${INSTALLATION_ADVICE}`, { cause: error });
  }
}

async function unpackRelease(directory) {
  const machine = `${process.platform}-${process.arch}`;
  const platform = RELEASE_PLATFORMS[machine];
  if (!platform) throw new Error(`No release of llama.cpp is known for ${machine}.`);

  const name = `llama-b${BUILD}-bin-${platform}.tar.gz`;
  const archive = join(directory, name);
  await mkdir(directory);
  // No checksum is pinned, which docs/development.md tells users.
  await download(`${RELEASE_URL}/${name}`, archive);
  await runQuietly("tar", ["-xzf", archive, "--strip-components=1"], { cwd: directory });
  await rm(archive);
}
