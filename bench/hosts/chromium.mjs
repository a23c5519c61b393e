// Takes a sample in a new headless Chromium, in a page that is served from memory.

import { readFile } from "node:fs/promises";
import { chromium as launcher } from "playwright-core";
import { bundle } from "../bundle.mjs";
import { SAMPLE_TIMEOUT_MS } from "./limits.mjs";

const PAGE = "https://page.invalid/";
/** A new browser keeps the cores busy for a moment after its first page has loaded. */
const SETTLING_MS = 300;

export const chromium = { name: "chromium", target: "browser", coldRepeats: 1, sample };

async function sample(contender, workload) {
  const guest = await readFile(await bundle("hosts/chromium-guest.mjs", "browser"), "utf8");
  const source = await readFile(contender, "utf8");
  const browser = await launcher.launch({ executablePath: process.env.CHROMIUM });
  const timeout = setTimeout(() => browser.close(), SAMPLE_TIMEOUT_MS);
  try {
    const page = await browser.newPage();
    const html = { contentType: "text/html", body: "<!doctype html>" };
    await page.route("**/*", (route) =>
      route.request().url() === PAGE ? route.fulfill(html) : route.abort(),
    );
    await page.goto(PAGE);
    await page.addScriptTag({ content: guest, type: "module" });
    await page.waitForFunction(() => globalThis.takeSample);
    await page.waitForTimeout(SETTLING_MS);
    return await page.evaluate((job) => globalThis.takeSample(job), { source, workload });
  } finally {
    clearTimeout(timeout);
    await browser.close();
  }
}
