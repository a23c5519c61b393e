// Synthetic files and histories for the tests of the converters.

import assert from "node:assert/strict";
import { Agent, AgentContext } from "agentfold";
import { testModel } from "agentfold/testing";

export const PNG_BYTES = Buffer.from("89504e470d0a1a0a0000000dfbff", "hex");
export const PNG = PNG_BYTES.toString("base64");
export const PDF = btoa("%PDF-1.7 synthetic");
export const WAV = btoa("RIFF....WAVEfmt ");

export const IMAGE = { type: "image", mediaType: "image/png", data: PNG };
export const REPORT = { type: "file", mediaType: "application/pdf", data: PDF, name: "report.pdf" };

export const user = (...content) => ({ role: "user", content });
export const textPart = (text) => ({ type: "text", text });

/** A reply that calls the tool `look` once for each id. */
export function looking(...ids) {
  return { role: "assistant", content: "", toolCalls: ids.map((id) => ({ id, name: "look", args: {} })) };
}

/** Gives `messages` back, once a context has held them unchanged and a run has taken them as its input. */
export async function accepted(messages) {
  assert.deepEqual(new AgentContext(messages).messages, messages);
  const { status } = await new Agent({ model: testModel([{ text: "Done." }]) }).run(messages).result;
  assert.equal(status, "completed");
  return messages;
}

/** `start` is how the error's message begins, which is with a path. */
export function assertRefused(convert, start, code = "invalid_input") {
  assert.throws(convert, (error) => {
    assert.equal(error.code, code, error.stack);
    assert.equal(error.message.slice(0, start.length), start);
    return true;
  });
}
