import assert from "node:assert/strict";
import { test } from "node:test";
import { openOtherDevice, openPage } from "../support/chromium.mjs";
import { eventually } from "../support/waiting.mjs";

const ADDRESS = process.env.SUPPORT_CHAT_URL;
const POLICY_END = "That is the whole policy.";

function drive(page) {
  const log = page.getByRole("log");
  const button = (name) => page.getByRole("button", { name, exact: true });
  const shows = (text) => log.getByText(text).last().waitFor();
  const isAtRest = () => page.locator('[role="log"][aria-busy="false"]').waitFor({ state: "attached" });
  return {
    page,
    log,
    button,
    shows,
    isAtRest,
    link: (name) => page.getByRole("link", { name, exact: true }),
    titles: () => page.getByRole("link").allTextContents(),
    textsOf: (name) => log.getByRole("article", { name }).locator("p").allTextContents(),
    openId: () => new URL(page.url()).hash.slice(1),
    sees: (text) => shows(text).then(isAtRest),
    async say(text) {
      await page.getByLabel("Message").fill(text);
      await button("Send").click();
    },
    async startNew() {
      await button("New conversation").click();
      await log.getByRole("article").first().waitFor({ state: "detached" });
      await isAtRest();
    },
    /** Asks the Worker directly, with this user's cookie. */
    get: async (path) => (await page.request.get(`${ADDRESS}api/${path}`)).json(),
  };
}

async function signIn(page, name) {
  const user = drive(page);
  await user.button(`Sign in as ${name}`).click();
  await user.isAtRest();
  return user;
}

test("the support chat works as its users would use it", async (t) => {
  assert.ok(ADDRESS, "Set SUPPORT_CHAT_URL, or use `npm test -- support-chat`.");
  const alice = await signIn(await openPage(t, ADDRESS), "Alice");
  const bob = await signIn(await openOtherDevice(alice.page, ADDRESS), "Bob");
  const refundTitle = "<b>Refund</b> order 7";

  await t.test("nobody gets in without signing in", async () => {
    for (const path of ["account", "chat", "chat?id=a", "chat/a/stream", "chat/a/changes"]) {
      assert.equal((await fetch(`${ADDRESS}api/${path}`, { headers: { cookie: "demo_user=" } })).status, 401);
    }
  });

  await t.test("a refund waits over a reload, for its owner alone", async () => {
    await alice.say(refundTitle);
    await alice.button("Approve").waitFor();

    await bob.page.goto(alice.page.url());
    await bob.page.reload();
    await bob.isAtRest();
    assert.deepEqual([await bob.log.textContent(), await bob.titles()], ["", []]);
    await bob.say("Refund order 8");
    await bob.button("Deny").click();
    await bob.sees("I have not done that.");

    await alice.page.reload();
    await alice.button("Approve").click();
    await alice.sees("Order 7 was refunded to Alice.");
    assert.deepEqual(await alice.textsOf("You"), [refundTitle]);
    assert.deepEqual([await alice.titles(), await bob.titles()], [[refundTitle], ["Refund order 8"]]);
  });

  await t.test("an approval that did not reach the server can be given again", async () => {
    await alice.say("Refund order 9");
    await alice.sees("Needs your approval");
    await alice.page.route("**/api/chat", (route) => route.abort(), { times: 1 });
    await alice.button("Approve").click();
    await alice.page.getByRole("alert").waitFor();
    await alice.button("Approve").click();
    await alice.sees("Order 9 was refunded to Alice.");
  });

  await t.test("a follow-up appears in the open page, and not as the user's words", async () => {
    await alice.startNew();
    await alice.say("Check back in 1 second");
    for (const _ of ["live", "reloaded"]) {
      await alice.sees("Is everything all right now?");
      assert.deepEqual(await alice.textsOf("You"), ["Check back in 1 second"]);
      assert.deepEqual(await alice.textsOf("Support"), [
        "The follow-up is scheduled.",
        "I am checking back about your order. Is everything all right now?",
      ]);
      await alice.page.reload();
    }
  });

  await t.test("Stop ends the run at the server, and keeps what was said", async () => {
    await alice.startNew();
    await alice.button("What is your returns policy?").click();
    await alice.shows("You can return");
    await alice.button("Stop").click();
    await alice.sees("Stopped.");

    const { status, messages } = await alice.get(`chat?id=${alice.openId()}`);
    const kept = messages.at(-1).parts.find(({ type }) => type === "text").text;
    assert.deepEqual([status, kept.includes(POLICY_END)], ["idle", false]);
    assert.deepEqual(await alice.textsOf("Support"), [kept]);
  });

  await t.test("conversations are listed, reopened, renamed and deleted", async () => {
    await alice.link("What is your returns policy?").waitFor();
    alice.page.once("dialog", (dialog) => dialog.accept("Order 7"));
    await alice.button(`Rename ${refundTitle}`).click();
    await alice.link("Order 7").click();
    await alice.sees("Order 7 was refunded");

    const id = alice.openId();
    alice.page.once("dialog", (dialog) => dialog.accept());
    await alice.button("Delete Order 7").click();
    await alice.link("Order 7").waitFor({ state: "detached" });
    assert.deepEqual(await alice.titles(), ["What is your returns policy?", "Check back in 1 second"]);
    assert.deepEqual((await alice.get(`chat?id=${id}`)).messages, []);
    assert.equal((await bob.get(`chat?id=${id}`)).messages.length, 2);
  });

  await t.test("the daily cap holds in all of one user's conversations, and for nobody else", async () => {
    await bob.startNew();
    // The model charges for its input, and this is more than a day's worth.
    await bob.say("Hello. ".repeat(7000));
    await bob.page.getByRole("status").getByText("today's limit").waitFor();
    await bob.startNew();
    assert.equal(await bob.button("Send").isDisabled(), true);

    // A client that ignores the disabled button gets no answer either.
    const messages = [{ id: "m1", role: "user", parts: [{ type: "text", text: "Refund order 9" }] }];
    await bob.page.request.post(`${ADDRESS}api/chat`, { data: { id: bob.openId(), messages } });
    await bob.sees("The daily limit was reached");
    assert.equal(await bob.log.getByText("Needs your approval").count(), 0);

    const { left } = await alice.get("account");
    await alice.say("Hello");
    await alice.sees("I am a script.");
    await eventually(async () => (await alice.get("account")).left < left, "the answer to be charged");
    assert.equal(await alice.page.getByRole("status").count(), 0);
  });
});
