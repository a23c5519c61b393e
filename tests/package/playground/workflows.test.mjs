import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { openSecondTab } from "../support/chromium.mjs";
import { runCopiedCode } from "../support/copied-code.mjs";
import { textReply } from "../support/openai.mjs";
import { assertAccessible, drive, openPlayground } from "../support/playground.mjs";
import { startProvider } from "../support/provider.mjs";
import { aborted, deferred, never } from "../support/waiting.mjs";

const FIXTURES = new URL("../node/fixtures/definitions-1.json", import.meta.url);

async function openEditor(t) {
  const playground = await openPlayground(t);
  const { page, click } = playground;
  await page.setViewportSize({ width: 1400, height: 1100 });
  const inspector = page.getByRole("region", { name: "Inspector" });
  const card = (name) => page.locator(".step-card", { has: page.getByText(name, { exact: true }) });
  const stands = (text) => page.getByRole("status").getByText(text).waitFor();
  const shows = (name, state) => card(name).getByText(state, { exact: true }).waitFor();
  const choice = (title) => page.locator(".choice", { has: page.getByText(title, { exact: true }) });
  const choose = (title) => choice(title).click();
  const fill = (label, text) => inspector.getByRole("textbox", { name: label }).fill(text);

  /** What the inspector says that the step received or gave. */
  async function read(name, caption) {
    await card(name).click();
    await inspector.getByRole("heading", { name, exact: true }).waitFor();
    return inspector.getByRole("figure", { name: caption }).locator("pre").innerText();
  }

  async function exported() {
    const [download] = await Promise.all([page.waitForEvent("download"), click("Export the definition")]);
    return JSON.parse(await readFile(await download.path(), "utf8"));
  }

  await click("Workflows");
  return { ...playground, inspector, card, stands, shows, choice, choose, fill, read, exported };
}

/** Such as `A Loop(B)`. */
function outline(step) {
  const inner = step.step ? outline(step.step) : step.steps?.map(outline).join(" ");
  if (!step.name) return inner;
  return inner === undefined ? step.name : `${step.name}(${inner})`;
}

test("a template waits on the canvas through a reload, and goes on only under its own definition", async (t) => {
  const editor = await openEditor(t);
  const { page, click, button, card, choose, stands, shows, read, fill } = editor;
  await choose("Answer a ticket");
  await click("Run");
  await stands("Waiting for your approval");
  await page.reload();
  await shows("Send reply", "Waiting");
  assert.equal(await read("Write reply", "Received"), "Plan: Team\nWhy is my invoice higher this month?");
  assert.equal(JSON.parse(await read("Route", "Received")).triage.topic, "billing");
  assert.equal(await card("Answer").getByText("Done").count(), 0);
  await assertAccessible(page, "a workflow that waits");

  await click("Run");
  await click("Cancel");
  await card("Send reply").click();
  await editor.inspector.getByText("{{input.customer.email}}", { exact: true }).last().waitFor();
  await fill("to", "someone-else@example.com");
  await stands("The workflow has changed");
  assert.ok(await button("Approve").isDisabled());
  await click("Go back to its version");
  await click("Approve");
  await stands("The run is complete");
  assert.match(await read("Output", "Gave"), /Accepted for c-1042@example.com/);
});

test("a list's approvals are answered one by one or together, and a loop shows each round", async (t) => {
  const editor = await openEditor(t);
  const { page, click, button, inspector, choose, stands, shows, read } = editor;
  await choose("Send quotes");
  await click("Run");
  await shows("Send quote", "Waiting 3/3");
  await stands("Waiting for your approval");
  async function switchEmail() {
    await click("Tools");
    await page.getByRole("checkbox", { name: "send_email" }).click();
    await click("Workflows");
  }
  await switchEmail();
  assert.ok(await button("Approve").isDisabled());
  await button("Deny").dblclick();
  await shows("Send quote", "Waiting 2/3");
  await switchEmail();
  await click("Approve all 2");
  await stands("The run is complete");
  await shows("Send quote", "Denied 1/3");
  const outcomes = JSON.parse(await read("Each team", "Gave")).map(({ ok }) => ok);
  assert.deepEqual(outcomes, [false, true, true]);

  await editor.card("Input").click();
  await editor.fill("Input", '{ "teams": [{ "email": "a@example.com", "seats": 2 }] }');
  const { stdout } = await runCopiedCode(
    t,
    editor,
    {},
    { button: "Copy the workflow as code", input: "y\n" },
  );
  assert.match(stdout, /2 seats cost €576 a year.*ok: true,\s+value: 'Accepted for a@example.com/s);

  await click("New workflow");
  await choose("Polish a slogan");
  await click("Run");
  await stands("The run is complete");
  assert.equal(await read("Write", "Gave"), "Time for tea.");
  await inspector.getByLabel("Item or round").selectOption({ index: 0 });
  await inspector.getByText("Our tea is a very good tea").waitFor();
  assert.deepEqual(Object.keys(JSON.parse(await read("Translate", "Gave"))), ["french", "german"]);

  await page.setViewportSize({ width: 360, height: 740 });
  await assertAccessible(page, "a workflow on a phone");
});

test("steps are added, nested, moved, configured and undone, by keyboard and by mouse", async (t) => {
  const editor = await openEditor(t);
  const { page, click, button, card, choose, fill, stands, read, exported, inspector } = editor;
  const hasFocus = (locator) => locator.and(page.locator(":focus")).waitFor();
  const isOutlined = async (expected) => assert.equal(outline((await exported()).step), expected);

  async function press(key, expectedFocus) {
    await page.keyboard.press(key);
    await hasFocus(expectedFocus);
  }

  async function addByKeys(previous, title) {
    await card(previous).focus();
    await press("ArrowDown", page.locator(".slot"));
    await press("Enter", editor.choice("Agent"));
    await editor.choice(title).focus();
    await press("Enter", card(title));
  }

  await choose("Empty workflow");
  await stands("Correct the marked step");
  await addByKeys("Input", "Value");
  await addByKeys("Value", "For each");
  await card("For each").getByText("Add a step to the empty place in it.").waitFor();
  await card("Value").focus();
  await press("Alt+ArrowDown", page.locator(".react-flow__node").nth(4).locator(".step-card"));
  await press("Enter", inspector.getByRole("heading", { name: "Value" }));
  await press("Tab", button("Put inside…"));
  await press("Escape", card("Value"));
  await press("Delete", card("For each"));
  await press("Control+z", card("Value"));
  await isOutlined("For each(Value)");

  await click("Add a step after For each");
  await choose("Value");
  await fill("Name", "Split");
  await fill("Value, as text or JSON", '["{{input}}", ');
  await inspector.getByText("This is not valid JSON").waitFor();
  await fill("Value, as text or JSON", '["{{input}}", "again"]');
  await card("Split").dragTo(button("Add a step at the start of the workflow"), { steps: 5 });
  await isOutlined("Split For each(Value)");
  await card("For each").dragTo(button("Add a step after Value"), { steps: 5 });
  await card("Value").click();
  await click("Put inside…");
  await choose("Loop");
  await isOutlined("Split For each(Loop(Value))");
  await click("Undo");
  await isOutlined("Split For each(Value)");
  await click("Redo");

  await card("Value").click();
  await fill("Value, as text or JSON", "<b>{{name}}</b>");
  await card("Value").getByText("which is no placeholder").waitFor();
  await fill("Value, as text or JSON", "<b>{{input.name}}</b>");
  await click("Run");
  await editor.shows("Value", /^Failed/);
  assert.match(await editor.alert(), /reads \{\{input.name\}\}, but input is "Hello"/);
  await page.reload();
  await card("Value").click();
  await inspector.getByText('but input is "Hello"').waitFor();
  await fill("Value, as text or JSON", "<b>{{input}}</b>");
  await page.reload();
  await click("Run");
  await stands("The run is complete");
  assert.deepEqual(JSON.parse(await read("Output", "Gave")), ["<b>Hello</b>", "<b>again</b>"]);
});

test("an imported definition is exported as it came, and a wrong file is refused", async (t) => {
  const { page, click, chooseFile, card, alert, exported, inspector, fill } = await openEditor(t);
  await chooseFile("Import a definition", "notes.json", '{ "version": 1, "step": { "type": "script" } }');
  assert.match(await alert(), /notes.json could not be imported.*step.type is "script"/s);

  for (const definition of Object.values(JSON.parse(await readFile(FIXTURES, "utf8")))) {
    await chooseFile("Import a definition", "a.json", `\uFEFF${JSON.stringify(definition)}\r\n`);
    await page.getByRole("dialog").waitFor({ state: "detached" });
    // An edit writes the whole definition again, from what the canvas shows.
    await page.locator(".step-card").nth(1).click();
    const name = await inspector.getByRole("textbox", { name: "Name" }).inputValue();
    await fill("Name", "Another name");
    await fill("Name", name);
    assert.deepEqual(await exported(), definition);
    await click("New workflow");
  }
  await click("Close");
  await card("Remind").getByText('tool is "send", but the tools are: calculator').waitFor();
});

test("the connected model drafts a workflow and corrects it, and its run can be stopped and continued", async (t) => {
  const editor = await openEditor(t);
  const { page, click, stands, shows, read } = editor;
  const draft = (model) => {
    const step = { type: "agent", name: "Greet", model, prompt: "Greet {{input.guest}}" };
    return textReply(JSON.stringify({ version: 1, step }));
  };
  const asked = deferred();
  function hang({ signal }) {
    asked.resolve(signal);
    return never();
  }
  const { requests } = await editor.connectProvider(t, [
    draft("other"),
    draft("custom"),
    hang,
    textReply("Hello!"),
  ]);
  await click("Workflows");
  await page.getByLabel("Or describe it").fill("Greet a guest");
  await click("Draft it");
  await editor.card("Greet").waitFor();
  assert.match(requests[0].body.messages[0].content, /\["custom"\].*send_email/s);
  assert.match(requests[1].body.messages.at(-1).content, /step.model is "other", but the models are/);

  await click("Run");
  const signal = await asked.promise;
  await shows("Greet", "Running");
  const other = drive(await openSecondTab(page));
  await other.click("Workflows");
  await other.page.getByText("Running in another tab").waitFor();
  assert.ok(await other.button("Run").isDisabled());
  await click("Tree");
  await page.keyboard.press("Escape");
  await aborted(signal);
  await other.page.getByText("The run was stopped").waitFor();
  await click("Workflows");
  await shows("Greet", "Stopped");
  await click("Continue");
  await stands("The run is complete");
  assert.equal(await read("Greet", "Gave"), "Hello!");
  await other.click("Continue");
  assert.match(await other.alert(), /Another tab has taken this run further/);

  await click("Routing");
  const model = page.getByRole("group", { name: "custom", exact: true });
  await model.locator("summary").click();
  await editor.set("Name in the playground", "mine", model);
  await click("Workflows");
  assert.deepEqual((await editor.exported()).step.model, ["mine"]);
});

test("a run's cost says so if it leaves out a model that has no price", async (t) => {
  const { page, click, chooseFile, stands } = await openEditor(t);
  const { baseURL } = await startProvider(t, [textReply("One"), textReply("Two")]);
  const model = { protocol: "openai-compat", model: "any", allowScopes: [], baseURL };
  const models = [
    { ...model, id: "priced", price: { input: 0.1, output: 0.2 } },
    { ...model, id: "unpriced" },
  ];
  const settings = JSON.stringify({ models, chains: { model: ["priced"] } });
  await page.evaluate((text) => localStorage.setItem("agentfold.settings", text), settings);
  await page.reload();
  await click("Workflows");
  const steps = models.map(({ id }) => ({ type: "agent", model: id }));
  const definition = { version: 1, step: { type: "sequence", steps } };
  await chooseFile("Import a definition", "a.json", JSON.stringify(definition));
  await click("Run");
  await stands("20 in · 10 out · at least $0.000002 (a model has no price)");
});
