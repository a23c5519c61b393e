import assert from "node:assert/strict";
import { test } from "node:test";
import { callEvent, callReply, DONE, deltaEvent, finishEvent, textReply } from "../support/openai.mjs";
import { openPlayground } from "../support/playground.mjs";
import { sseResponse } from "../support/sse.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const moreArgs = (text) => deltaEvent({ tool_calls: [{ index: 0, function: { arguments: text } }] });

test("reasoning, Markdown and a call's arguments grow as they stream", async (t) => {
  const { log, connectProvider, say, sees } = await openPlayground(t);
  const rest = deferred();
  const first = [
    deltaEvent({ reasoning_content: "Thinking." }),
    deltaEvent({ content: "It is **bold**" }),
    callEvent({ id: "a", name: "clock", args: '{"timeZone":"Asia/To' }),
  ];
  const last = [moreArgs('kyo"}'), finishEvent("tool_calls"), DONE];
  await connectProvider(t, [sseResponse([...first, rest.promise, ...last]), textReply("Done.")]);
  await say("Go.");

  await sees('"timeZone": "Asia/To"');
  await sees("Thinking.");
  assert.equal(await log.locator(".markdown strong").innerText(), "bold");
  rest.resolve();
  await sees("Done.");
  assert.equal(await log.locator(".markdown strong").count(), 1);
});

test("a message during a run steers it, and an Escape that is meant for nothing else closes the connection", async (t) => {
  const { page, button, connectProvider, say, sees, click } = await openPlayground(t);
  const [rest, more] = [deferred(), deferred()];
  const { requests } = await connectProvider(t, [
    sseResponse([deltaEvent({ content: "First" }), rest.promise, finishEvent("stop"), DONE]),
    sseResponse([
      deltaEvent({ content: "Second" }),
      more.promise,
      deltaEvent({ content: " goes on" }),
      never(),
    ]),
  ]);
  await say("Go.");
  await sees("First");
  await say("Shorter.");
  await sees("Steers the next step");
  rest.resolve();
  await sees("Second");
  assert.equal(requests[1].body.messages.at(-1).content, "Shorter.");

  await click("Conversations");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await button("Tree").evaluate((tab) => {
    tab.addEventListener("keydown", (event) => event.preventDefault());
  });
  await button("Tree").press("Escape");
  more.resolve();
  await sees("Second goes on");

  await button("Timeline").press("Escape");
  await aborted(requests[1].signal);
  await sees("You stopped the run.");
});

test("a file is attached only if its content is an image, which outlasts a reload and reaches the model", async (t) => {
  const { page, log, composer, connectProvider, chooseFile, ask, alert } = await openPlayground(t);
  const { requests } = await connectProvider(t, [textReply("A pixel.")]);
  const pixel = Buffer.from(PIXEL, "base64");
  await composer.fill("What is it?");
  for (const [name, content, reason] of [
    ["empty.png", "", "It is empty"],
    ["notes.png", "text", "is not an image"],
    ["drawing.png", '<svg xmlns="http://www.w3.org/2000/svg"/>', "is not an image"],
    ["cut.png", pixel.subarray(0, 30), "It is damaged"],
  ]) {
    await chooseFile("Attach an image", name, content, "image/png");
    await page.getByText(`${name} could not be attached`).waitFor();
    assert.match(await alert(), new RegExp(`PNG.*${reason}`, "s"));
  }

  // It is misnamed, and too large for `sessionStorage`.
  const large = Buffer.concat([pixel, Buffer.alloc(4_500_000)]);
  await chooseFile("Attach an image", "dot.jpg", large, "image/jpeg");
  await page.getByAltText("dot.jpg").waitFor();
  await page.reload();
  await page.getByAltText("dot.jpg").waitFor();
  assert.equal(await composer.inputValue(), "What is it?");
  await ask("What is it?", "A pixel.");
  const [image, ...rest] = requests[0].body.messages.at(-1).content;
  assert.ok(image.image_url.url === `data:image/png;base64,${large.toString("base64")}`);
  assert.deepEqual(rest, [{ type: "text", text: "What is it?" }]);
  assert.equal(await log.getByAltText("dot.jpg").evaluate((shown) => shown.naturalWidth), 1);
  assert.equal(await page.evaluate(() => sessionStorage["agentfold.draft-images"]), "[]");
});

test("what a user, a model or a tool wrote stays text, and no image of theirs loads", async (t) => {
  const { page, log, connectProvider, ask, node, click, requested } = await openPlayground(t);
  const html = '<img src="/loaded" onerror="window.ran=1"><script>window.ran=1</script>';
  const markdown = `${html}\n\n![chart](/loaded?secret) [run](javascript:window.ran=1) [a"b](/x"onclick="y) End.`;
  await connectProvider(t, [
    callReply({ id: "a", name: "customer", args: { id: html } }),
    textReply(markdown),
  ]);
  await page.getByRole("group", { name: "custom" }).getByLabel("Cleared for labels").fill("pii");
  await ask(html, "End.");
  await log.locator(".tool-card summary").click();
  await click("Tree");
  await node("customer()").click();

  assert.match(
    await log.locator(".markdown").innerText(),
    /^<img src=.*<\/script>\s+Image: chart \[run\]\(javascript/,
  );
  assert.equal(await page.locator("main :is(img, script, [onclick], [href^=javascript])").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.deepEqual(
    requested.filter((url) => url.includes("loaded")),
    [],
  );
});

test("a user's own tool runs, after its mistakes are named", async (t) => {
  const { page, click, set, ask, alert } = await openPlayground(t);
  const [CODE, PARAMETERS] = [
    "Code: a function of the arguments",
    "Parameters: a JSON Schema, or this shorthand",
  ];
  await click("Tools");
  await click("Add a tool");
  for (const [label, wrong, right, message] of [
    [PARAMETERS, "{ text }", '{ "text": { "type": "string" } }', "The parameters must be JSON"],
    ["Name", "clock", "shout now", "A tool is named clock already"],
    ["Name", "shout now", " shout ", 'tool "shout now"'],
    [
      CODE,
      "return 1",
      "function ({ text }) {\r\n  return text.toUpperCase();\r\n};\r\n",
      "The code cannot be used",
    ],
  ]) {
    await set(label, wrong);
    await click("Save");
    await page.getByRole("alert").getByText(message).waitFor();
    await set(label, right);
  }
  assert.match(await alert(), /cannot be used/);
  await page.keyboard.press("Escape");
  await click("Add a tool");
  await click("Save");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await page.reload();
  await ask('call shout {"text": "hi"}', "gave: HI");
});

test("a steering message stays in view through an approval and a reload, or else returns to the composer", async (t) => {
  const { page, log, composer, connectProvider, say, sees, click, button } = await openPlayground(t);
  const rest = deferred();
  const call = callEvent({ id: "a", name: "send_email", args: '{"to":"a","subject":"b","body":"c"}' });
  await connectProvider(t, [
    sseResponse([deltaEvent({ content: "First" }), rest.promise, call, finishEvent("tool_calls"), DONE]),
    sseResponse([deltaEvent({ content: "Second" }), never()]),
  ]);
  await say("Go.");
  await sees("First");
  await say("Shorter.");
  rest.resolve();
  await button("Approve").click({ trial: true });
  assert.equal(await log.getByText("Shorter.").count(), 1);
  await page.reload();
  await sees("Shorter.");
  assert.equal(await composer.inputValue(), "");
  await click("Approve");
  await sees("Second");
  assert.equal(await log.getByText("Shorter.").count(), 1);

  await say("Kinder.");
  await page.reload();
  assert.equal(await composer.inputValue(), "Kinder.");
});

test("a link by reference is a link while its reply still streams", async (t) => {
  const { log, connectProvider, say, sees } = await openPlayground(t);
  const rest = deferred();
  const start = deltaEvent({ content: "See [the guide][1].\n\nTwo.\n\nThree." });
  const end = deltaEvent({ content: "\n\n[1]: /guide\n\nFour." });
  await connectProvider(t, [sseResponse([start, rest.promise, end, never()])]);
  await say("Go.");
  await sees("Three.");
  rest.resolve();
  await sees("Four.");
  assert.equal(await log.getByRole("link", { name: "the guide" }).count(), 1);
});

test("the calculator takes the local model's kind of call, and nothing but arithmetic", async (t) => {
  const { ask } = await openPlayground(t);
  await ask('call calculator {"expression": "35 - 8 + (0.1 + 0.2)"}', "gave: 27.3");
  await ask('call calculator {"expression": "self.name.length"}', "Use only numbers");
});
