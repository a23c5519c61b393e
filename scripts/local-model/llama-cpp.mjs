import { join } from "node:path";
import { cachedBin, isCached } from "../toolchain/cache.mjs";
import { fromCondaForge } from "../toolchain/conda.mjs";
import { findProgram } from "../toolchain/programs.mjs";
import { fromRelease } from "../toolchain/release.mjs";

const PROGRAM = "llama-server";
const BUILD = "9222";
const ENTRY = `llama.cpp-${BUILD}`;

/** No checksum is pinned, which docs/development.md tells users. That is why conda-forge comes first. */
const RELEASE = {
  repository: "ggml-org/llama.cpp",
  tag: `b${BUILD}`,
  archives: {
    "linux-x64": { file: `llama-b${BUILD}-bin-ubuntu-x64.tar.gz` },
    "linux-arm64": { file: `llama-b${BUILD}-bin-ubuntu-arm64.tar.gz` },
    "darwin-x64": { file: `llama-b${BUILD}-bin-macos-x64.tar.gz` },
    "darwin-arm64": { file: `llama-b${BUILD}-bin-macos-arm64.tar.gz` },
  },
};

export const INSTALLATION_ADVICE =
  `Put a ${PROGRAM} of build ${BUILD} or later on your PATH (with Homebrew: \`brew install llama.cpp\`), ` +
  "or install micromamba, and try again.";

/** The requirement of llama.cpp's server, with the `path` that it has once it is met. */
export function llamaServer() {
  const installed = findProgram(PROGRAM);
  return {
    name: "llama.cpp's server",
    isMet: installed !== undefined || isCached(ENTRY),
    path: installed ?? join(cachedBin(ENTRY), PROGRAM),
    sources: [fromCondaForge(ENTRY, [`llama.cpp=${BUILD}`], 20), fromRelease(ENTRY, RELEASE)],
    advice: INSTALLATION_ADVICE,
  };
}
