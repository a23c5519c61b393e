// Provides a Chromium browser and its WebDriver server.

import { cachePath } from "./cache.mjs";
import { fromDebian } from "./debian.mjs";
import { locateProgram } from "./programs.mjs";
import { provide } from "./requirement.mjs";

const BROWSERS = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "/usr/bin/chromium",
  "/snap/bin/chromium",
  "/opt/google/chrome/chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

const DRIVERS = [
  "chromedriver",
  "/usr/bin/chromedriver",
  "/snap/bin/chromium.chromedriver",
  "/usr/local/bin/chromedriver",
  "/opt/homebrew/bin/chromedriver",
];

const DEBIAN_PACKAGES = ["chromium", "chromium-driver"];

/** The requirement of a browser and its driver. */
export function browser(env) {
  return {
    name: "Chromium and chromedriver",
    isMet: findBrowserAndDriver(env) !== undefined,
    sources: [fromDebian(DEBIAN_PACKAGES, 60, env)],
    advice: installationAdvice(),
  };
}

/** Extends `env` with CHROMIUM and CHROMEDRIVER, as full paths. */
export async function withBrowser(env) {
  await provide(browser(env));
  return { ...env, ...findBrowserAndDriver(env) };
}

function findBrowserAndDriver(env) {
  const chromium = locateProgram("CHROMIUM", BROWSERS, env);
  const driver = locateProgram("CHROMEDRIVER", DRIVERS, env);
  return chromium && driver ? { CHROMIUM: chromium, CHROMEDRIVER: driver } : undefined;
}

function installationAdvice() {
  const directory = cachePath("browsers");
  return `The browser tests need Chromium or Chrome, and a chromedriver of the same version.
On Debian, run:
  sudo apt-get install ${DEBIAN_PACKAGES.join(" ")}
On macOS or another Linux, these change only the cache directory:
  npx @puppeteer/browsers install chrome@stable --path "${directory}"
  npx @puppeteer/browsers install chromedriver@stable --path "${directory}"
Then set CHROMIUM and CHROMEDRIVER to the two paths that they print.`;
}
