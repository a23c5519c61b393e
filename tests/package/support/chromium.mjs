// Opens pages in headless Chromium, which closes when the test ends.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { bundle } from "./bundle.mjs";
import { serve } from "./server.mjs";

const PAGE = '<!doctype html><meta charset="utf-8"><script type="module" src="/main.js"></script>';

/** The uncaught errors of each browser's pages. */
const uncaughtIn = new WeakMap();

/** Opens `url`. An uncaught error or an unhandled rejection in the page fails the test `t`. */
export async function openPage(t, url) {
  assert.ok(process.env.CHROMIUM, "Set CHROMIUM to the browser's path, or use `npm test -- browser`.");
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  const uncaught = [];
  uncaughtIn.set(browser, uncaught);
  t.after(async () => {
    await browser.close();
    assert.deepEqual(uncaught, []);
  });
  return openIn(browser, url);
}

/** Opens `url` in the browser of `page`, but with cookies, storage and connections of its own. */
export function openOtherDevice(page, url) {
  return openIn(page.context().browser(), url);
}

async function openIn(browser, url) {
  const page = await browser.newPage();
  page.on("pageerror", (error) => uncaughtIn.get(browser).push(error));
  await page.goto(url);
  return page;
}

/**
 * Opens a page that loads `fixture`, bundled as /main.js. `headers` go on every response, and `files` are
 * served beside it by name. `routes` maps a path to the handler of its requests.
 */
export async function openFixture(t, fixture, { headers, files, routes = {} } = {}) {
  const site = { "": PAGE, ...(await bundle(fixture, { platform: "browser" })), ...files };
  const origin = await serve(t, (request) => {
    const { pathname } = new URL(request.url);
    if (Object.hasOwn(routes, pathname)) return routes[pathname](request);
    const name = pathname.slice(1);
    if (!Object.hasOwn(site, name)) return new Response("Not found", { status: 404 });
    return new Response(site[name], { headers: { "content-type": contentType(name), ...headers } });
  });
  return openPage(t, origin);
}

/** With `noopener`, the tab shares nothing with its opener but the origin. */
export async function openSecondTab(page) {
  const opened = page.context().waitForEvent("page");
  await page.evaluate(() => window.open("/", "_blank", "noopener"));
  const tab = await opened;
  await tab.waitForURL(page.url());
  return tab;
}

function contentType(name) {
  if (name === "") return "text/html";
  return name.endsWith(".js") ? "text/javascript" : "application/octet-stream";
}
