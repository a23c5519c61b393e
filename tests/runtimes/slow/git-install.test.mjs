import { cp, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { cacheDirectory, root } from "../../../scripts/toolchain/index.mjs";
import { temporaryDirectory } from "../../package/support/directory.mjs";
import { assertForecast } from "../support/forecast.mjs";
import { fixture, run } from "../support/programs.mjs";

const { devDependencies } = createRequire(import.meta.url)("../package.json");

/** The PATH without what npm and the test script added to it: the build must find its own tools. */
function usersPath() {
  return process.env.PATH.split(delimiter)
    .filter((directory) => !directory.startsWith(cacheDirectory) && !directory.includes("node_modules"))
    .join(delimiter);
}

test("npm installs the last commit from a git URL, and an agent runs on it", async (t) => {
  const cwd = await temporaryDirectory(t);
  await writeFile(join(cwd, "package.json"), JSON.stringify({ type: "module" }));
  for (const name of ["script.js", "weather.js"]) await cp(fixture(name), join(cwd, name));

  const commit = await run("git", ["rev-parse", "HEAD"]);
  const url = `git+${pathToFileURL(root)}#${commit}`;
  const packages = [url, `quickjs-wasi@${devDependencies["quickjs-wasi"]}`];
  await run("npm", ["install", "--no-audit", "--no-fund", ...packages], { cwd, env: { PATH: usersPath() } });

  await assertForecast(t, (baseURL) => run(process.execPath, ["script.js", baseURL], { cwd }));
});
