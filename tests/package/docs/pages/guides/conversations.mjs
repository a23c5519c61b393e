import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { AgentContext, assistantMessage, userMessage } from "agentfold";
import { fileStore } from "agentfold/stores/file";
import { temporaryDirectory } from "../../../support/directory.mjs";
import { claudeSays, contentsOf, textsSent } from "../../support/given.mjs";

/** The files of a store in ./conversations that holds `messages` under `id`. */
async function storedFiles(t, id, messages) {
  const directory = await temporaryDirectory(t);
  const context = await AgentContext.open(fileStore(join(directory, "conversations")), id);
  for (const message of messages) context.add(message);
  await context.save();

  const paths = await readdir(directory, { recursive: true });
  const files = {};
  for (const path of paths.filter((name) => name.endsWith(".batch"))) {
    files[path] = await readFile(join(directory, path));
  }
  return files;
}

export const EXAMPLES = {
  async "My name is Ada"(example) {
    const { printed, requests } = await example.inNode({
      replies: [claudeSays("Hello."), claudeSays("Ada.")],
    });

    assert.deepEqual(textsSent(requests[1]), ["My name is Ada.", "Hello.", "What is my name?"]);
    assert.ok(printed.endsWith("assistant Ada.\n"));
  },

  async "Where were we"(example, t) {
    const files = await storedFiles(t, "trip-to-bergen", [userMessage("Hi"), assistantMessage("Hello.")]);
    const { printed, store } = await example.inNode({
      replies: [claudeSays("Here.")],
      files,
      read: ["store"],
    });

    assert.equal(printed, "[ 'trip-to-bergen' ]\n");
    const reopened = await AgentContext.open(store, "trip-to-bergen");
    assert.deepEqual(contentsOf(reopened), ["Hi", "Hello.", "Where were we?", "Here."]);
  },

  async "context.snapshot()"(example) {
    const replies = ["Good.", "Take the 9:05.", "Fly at noon."].map((text) => claudeSays(text));
    const { printed } = await example.inNode({ replies });

    assert.equal(printed, "Take the 9:05.\nFly at noon.\n");
  },

  async "atTokens: 60_000"(example, t) {
    const oldStep = [userMessage("word ".repeat(50_000)), assistantMessage("Noted.")];
    const laterStep = [userMessage("And?"), assistantMessage("Yes.")];
    const files = await storedFiles(t, "long-chat", [...oldStep, ...laterStep, ...laterStep]);
    const { printed } = await example.inNode({
      replies: [claudeSays("Many words."), claudeSays("On.")],
      files,
    });

    assert.match(printed, /^\d messages became: Many words\.\n$/);
  },

  async "context.subscribe"(example) {
    const { printed } = await example.inNode({
      replies: [claudeSays("Bergen is", { reason: "max_tokens" })],
    });

    assert.equal(printed, "1 messages\n2 messages\nThe answer was cut off.\n");
  },
};
