// How soon the playground paints a keystroke, with 2,000 messages and a fast stream.
//
// Needs `npm run playground` running, and the packages that `npm test -- playground` installs.

import { setTimeout as delay } from "node:timers/promises";
import { AgentContext, assistantMessage, userMessage } from "../pkg/entries/node.js";
import { deltaEvent } from "../tests/package/support/openai.mjs";
import { openPlayground } from "../tests/package/support/playground.mjs";
import { sseResponse } from "../tests/package/support/sse.mjs";

const MESSAGES = 2000;
const KEYSTROKES = 200;
const KEY_GAP_MS = 60;
const DELTAS_PER_TICK = 10;
const TICK_MS = 10;
const PARAGRAPH =
  "Some **bold** words, some `code` and a [link](https://example.com) follow one another here.\n\n";

function* endlessStream(counter) {
  const pieces = PARAGRAPH.match(/.{1,4}/gs);
  for (;;) {
    for (let count = 0; count < DELTAS_PER_TICK; count++) {
      yield deltaEvent({ content: pieces[counter.deltas++ % pieces.length] });
    }
    yield delay(TICK_MS);
  }
}

/** Runs in the page. A task that is queued from a frame's callback runs once that frame is painted. */
function watchKeys() {
  window.latencies = [];
  addEventListener("keydown", ({ timeStamp }) => {
    requestAnimationFrame(() => setTimeout(() => window.latencies.push(performance.now() - timeStamp)));
  });
}

async function type(title, { page, composer }) {
  await composer.pressSequentially("lazy dog. ".repeat(KEYSTROKES / 10), { delay: KEY_GAP_MS });
  const sorted = (await page.evaluate(() => window.latencies.splice(0))).sort((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(0);
  console.log(`${title}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms`);
}

const cleanUps = [];
const scope = { after: (cleanUp) => cleanUps.push(cleanUp) };
try {
  const playground = await openPlayground(scope, process.argv[2] ?? "http://localhost:4747/");
  await playground.page.evaluate(watchKeys);
  await type("An empty conversation", playground);

  const speakers = [userMessage, assistantMessage];
  const messages = Array.from({ length: MESSAGES }, (_, index) => speakers[index % 2](PARAGRAPH.repeat(3)));
  await playground.importFile("long.json", JSON.stringify(new AgentContext(messages)));
  const counter = { deltas: 0 };
  await playground.connectProvider(scope, () => sseResponse(endlessStream(counter)));
  await playground.set("Fold at tokens (0: never)", "0");
  await playground.click("Tree");
  await type(`${MESSAGES} messages`, playground);

  await playground.say("Go.");
  const start = performance.now();
  await type(`${MESSAGES} messages and a stream`, playground);
  console.log(
    `The stream had ${((1000 * counter.deltas) / (performance.now() - start)).toFixed(0)} deltas a second.`,
  );
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
