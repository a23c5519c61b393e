// Drives the playground as a person does: by what it shows.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import axe from "axe-core";
import { openPage } from "./chromium.mjs";
import { startProvider } from "./provider.mjs";

/** `requested` lists every URL that the page has asked for, from its first load on. */
export async function openPlayground(t, url = process.env.PLAYGROUND_URL) {
  assert.ok(url, "Set PLAYGROUND_URL, or use `npm test -- playground`.");
  const page = await openPage(t, "about:blank");
  const requested = [];
  page.context().on("request", (request) => requested.push(request.url()));
  await page.goto(url);
  await page.getByText("Take the tour").waitFor();
  return { requested, ...drive(page) };
}

export const oneLine = (text) => text.replace(/\s+/g, " ").trim();
export const textsOf = async (locator) => (await locator.allInnerTexts()).map(oneLine);

/** Runs axe in both themes, and checks that nothing scrolls sideways. */
export async function assertAccessible(page, state) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    // Every rule still runs. Describing all the elements that pass would nearly double the time.
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html }) => `${id}: ${html.slice(0, 150)}`),
    );
    assert.deepEqual(found, [], `${state}, in the ${colorScheme} theme`);
  }
  await assertFits(page, state);
}

export async function assertFits(page, state) {
  const overflow = await page.evaluate(() => {
    const scrollers = document.querySelectorAll(".log, .inspector > .thread, .scroller, .dialog-body");
    const panes = [document.documentElement, ...scrollers];
    return panes.filter((pane) => pane.scrollWidth > pane.clientWidth).map((pane) => pane.className);
  });
  assert.deepEqual(overflow, [], `${state} scrolls sideways`);
}

export function drive(page) {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const click = (name) => button(name).click();
  const log = page.getByRole("log");
  const composer = page.getByRole("textbox", { name: "Message", exact: true });
  const sees = (text) => log.getByText(text).first().waitFor();
  const idle = () => button("Send").waitFor();

  async function say(text) {
    await composer.fill(text);
    await composer.press("Enter");
  }

  async function ask(text, answer) {
    await say(text);
    await sees(answer);
    await idle();
  }

  async function set(label, value, within = page) {
    const field = within.getByLabel(label, { exact: true }).locator("visible=true");
    await field.fill(value);
    await field.blur();
  }

  async function connect(baseURL, key = "") {
    await click("Routing");
    await click("Other");
    await set("Base URL", baseURL, page.getByRole("group", { name: "custom", exact: true }));
    await set("API key", key);
  }

  /** Makes a mock server the model. */
  async function connectProvider(t, replies, key) {
    const provider = await startProvider(t, replies);
    await connect(provider.baseURL, key);
    return provider;
  }

  async function startTour() {
    await page.getByText("Take the tour").click();
    await button("Approve").waitFor();
  }

  async function takeTour() {
    await startTour();
    await click("Approve");
    await sees("to go another way");
    await idle();
  }

  async function chooseFile(buttonName, name, content, mimeType = "application/json") {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), click(buttonName)]);
    await chooser.setFiles({ name, mimeType, buffer: Buffer.from(content) });
  }

  async function importFile(name, content) {
    await click("Conversations");
    await chooseFile("Import", name, content);
    await page.getByRole("dialog").waitFor({ state: "detached" });
  }

  async function exportFile() {
    await click("Conversations");
    const [download] = await Promise.all([page.waitForEvent("download"), click("Export this one")]);
    return readFile(await download.path(), "utf8");
  }

  /** Adds files to the memory from `{ name: content }`, and gives what the page says of them. */
  async function addFiles(contents) {
    const files = Object.entries(contents).map(([name, content]) => ({
      name,
      mimeType: "application/octet-stream",
      buffer: Buffer.from(content),
    }));
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), click("Add files")]);
    await chooser.setFiles(files);
    await button("Stop adding").waitFor({ state: "detached" });
    return page.getByRole("status", { name: "Added files" }).innerText();
  }

  const node = (text) => page.locator(".node", { hasText: text });
  const alert = () => page.getByRole("alert").innerText();
  const verbs = {
    click,
    sees,
    idle,
    say,
    ask,
    set,
    connect,
    connectProvider,
    startTour,
    takeTour,
    chooseFile,
    importFile,
    exportFile,
    addFiles,
  };
  return { page, log, composer, button, node, alert, ...verbs };
}
