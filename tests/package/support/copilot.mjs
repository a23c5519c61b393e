// Works the page of examples/copilot as its user would.

export function copilotIn(page) {
  const log = page.getByRole("log");
  const button = (name) => page.getByRole("button", { name, exact: true });

  async function sees(text) {
    await log.locator("p", { hasText: text }).waitFor();
    await page.locator('[role="log"][aria-busy="false"]').waitFor();
  }

  async function type(label, text) {
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  }

  /** Sends `message` in a new conversation, and waits for a reply that contains `expected`. */
  async function askAnew(message, expected) {
    const before = await log.elementHandle();
    await button("New conversation").click();
    await before.waitForElementState("hidden");
    await button("What is left?").waitFor();
    await type("Message", message);
    await sees(expected);
  }

  return {
    button,
    sees,
    type,
    askAnew,
    /** The names of the sources that are in view. */
    sources: () => log.getByRole("list", { name: "Sources" }).locator("summary").allTextContents(),
    meaningSwitch: page.getByRole("switch", { name: "Search by meaning" }),
    seesStatus: (text) => page.getByRole("status").getByText(text).waitFor({ timeout: 120_000 }),
  };
}

/** Gives every request for another machine to `handle`, so that none leaves this one. */
export function routeOutside(page, handle) {
  const { origin } = new URL(page.url());
  return page.context().route((url) => url.origin !== origin, handle);
}
