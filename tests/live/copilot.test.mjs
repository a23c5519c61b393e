// The copilot example in Chromium, with a real embedding model in the page.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { ensureOnnxEmbedder } from "../../scripts/local-model/onnx-embedder.mjs";
import { installPackage } from "../../scripts/tarball.mjs";
import { startSite } from "../../scripts/test/site.mjs";
import { withBrowser } from "../../scripts/toolchain/browser.mjs";
import { copilotIn, routeOutside } from "../package/support/copilot.mjs";

const MODEL_FILE = /^https:\/\/huggingface\.co\/(Xenova\/all-MiniLM-L6-v2)\/resolve\/main\/(.+)$/;
/** What the page embeds to learn that the model works. */
const FIRST_TEXT = "Ready?";

// Neither question shares a word with any page or note, apart from words such as "is" and "the".
const HELP_QUESTION = "Can I make it black at night?";
const HELP_ANSWER = "follows the light or dark theme";
const NOTE = "I am allergic to peanuts";
const NOTE_QUESTION = "What do you know about my food intolerances?";

let site;
let modelDirectory;
before(async () => {
  modelDirectory = await ensureOnnxEmbedder();
  Object.assign(process.env, await withBrowser(process.env));
  const tarball = await installPackage("tests/package", process.env);
  site = await startSite("copilot", { ...process.env, AGENTFOLD_TARBALL: tarball });
});
after(() => site?.stop());

/** Answers for Hugging Face from the cache. Gives the growing list of all that the page asks of other machines. */
async function serveModel(page) {
  const urls = [];
  await routeOutside(page, (route) => {
    const url = route.request().url();
    urls.push(url);
    const [, repository, file] = url.match(MODEL_FILE) ?? [];
    return file ? route.fulfill({ path: join(modelDirectory, repository, file) }) : route.abort();
  });
  return urls;
}

/** Runs in the page. `embeddedTexts` lists what has gone to the model's worker since the page loaded. */
function recordEmbeddedTexts() {
  globalThis.embeddedTexts = [];
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (texts, transfer) {
    globalThis.embeddedTexts.push(...texts);
    postMessage.call(this, texts, transfer);
  };
}

test("the copilot searches by meaning", async (t) => {
  // It imports Playwright, which `before` has installed.
  const { openPage } = await import("../package/support/chromium.mjs");
  const page = await openPage(t, site.url);
  const { askAnew, meaningSwitch, seesStatus, sources } = copilotIn(page);
  const outside = await serveModel(page);
  const embeddedTexts = () => page.evaluate(() => globalThis.embeddedTexts);
  await page.addInitScript(recordEmbeddedTexts);
  await page.reload();

  await t.test("with the switch off, other words find nothing, and nothing is downloaded", async () => {
    await askAnew(`Remember that ${NOTE}`, "I will remember that.");
    // The model is shown every note, but only one that the search found is a source.
    await askAnew(NOTE_QUESTION, `You told me: ${NOTE}`);
    assert.deepEqual(await sources(), []);
    await askAnew(HELP_QUESTION, "I am a script");
    assert.deepEqual(await sources(), []);
    assert.deepEqual(outside, []);
  });

  await t.test("with the switch on, they find the page and the earlier preference", async () => {
    await meaningSwitch.check();
    await seesStatus("Ready.");
    const texts = await embeddedTexts();
    assert.ok(texts.some((text) => text.includes(HELP_ANSWER)));

    await askAnew(HELP_QUESTION, HELP_ANSWER);
    assert.equal((await sources())[0], "Help: Appearance");
    await askAnew(NOTE_QUESTION, `You told me: ${NOTE}`);
    assert.ok((await sources()).includes("Your preference"));
  });

  await t.test("a question about something else finds nothing", async () => {
    await askAnew("Who won the World Cup?", "I am a script");
    assert.deepEqual(await sources(), []);
  });

  await t.test("only the model's files came from another machine", () => {
    const others = outside.filter((url) => !MODEL_FILE.test(url));
    assert.deepEqual(others, []);
  });

  await t.test("after a reload the switch is on, and nothing is embedded or downloaded again", async () => {
    outside.length = 0;
    await page.reload();
    await seesStatus("Ready.");
    await askAnew(HELP_QUESTION, HELP_ANSWER);
    assert.deepEqual(new Set(await embeddedTexts()), new Set([FIRST_TEXT, HELP_QUESTION]));
    assert.deepEqual(outside, []);
  });

  await t.test("with the switch off again, the search is by words", async () => {
    await meaningSwitch.uncheck();
    await askAnew(HELP_QUESTION, "I am a script");
    assert.deepEqual(await sources(), []);
  });
});
