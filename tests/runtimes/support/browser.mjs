// Reads what a fixture's page shows, in a real browser. Puppeteer drives it, since Playwright needs a patched
// Firefox. Neither browser can look up a name, so their background services reach nothing.

import assert from "node:assert/strict";
import puppeteer from "puppeteer-core";

/** A development server builds a page when it is first asked for it. */
const PATIENCE_MS = 120_000;

export function launchChromium() {
  // Chromium refuses to start as root with its sandbox on.
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return puppeteer.launch({
    executablePath: browserPath("CHROMIUM"),
    args: [
      "--disable-component-update",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...sandbox,
    ],
  });
}

export function launchFirefox() {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: browserPath("FIREFOX"),
    extraPrefsFirefox: { "network.dns.disabled": true },
  });
}

function browserPath(setting) {
  assert.ok(process.env[setting], `Set ${setting} to the browser's path, or use \`npm test\`.`);
  return process.env[setting];
}

/** Opens `url` with the provider's address in its query, and gives the text that comes into its `<output>`. */
export async function pageOutput(url, baseURL, launch = launchChromium) {
  const browser = await launch();
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    const query = new URLSearchParams({ baseURL });
    return await Promise.race([uncaughtError(page), readOutput(page, `${url}?${query}`)]);
  } finally {
    await browser.close();
  }
}

async function readOutput(page, url) {
  await page.goto(url);
  const output = await page.waitForSelector("output:not(:empty)");
  return output.evaluate((element) => element.textContent);
}

function uncaughtError(page) {
  return new Promise((_, reject) => {
    page.on("pageerror", (error) => {
      // Firefox reports what a policy blocked in the same way, although the page's code goes on.
      if (!error.message.startsWith("Content-Security-Policy:")) reject(error);
    });
  });
}
