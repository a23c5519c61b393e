// What llama.cpp's server answered under ten real chat templates, played back. tests/live/templates.test.mjs records it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import * as agentfold from "agentfold";
import { answerHistory, HISTORIES, RECORDING } from "../support/histories.mjs";
import { textReply } from "../support/openai.mjs";

const recording = JSON.parse(await readFile(RECORDING, "utf8"));

function recordedServer(answers) {
  return async (_url, _init, outline) => {
    const answer = answers.find(({ outlines }) => outlines.includes(outline));
    assert.ok(answer, `The real server was never sent "${outline}". Run the live tests with RECORD=1.`);
    const { status, error } = answer;
    return error ? Response.json({ error }, { status }) : textReply("OK");
  };
}

for (const [template, answers] of Object.entries(recording)) {
  test(`every history is answered under ${template}`, async () => {
    const server = { baseURL: "https://models.test/v1", fetch: recordedServer(answers) };
    for (const history of Object.values(HISTORIES)) await answerHistory(agentfold, history, server);
  });
}
