// llama.cpp's server with open models' own chat templates. With RECORD=1, what it answers is saved for the tests in Node.

import { writeFile } from "node:fs/promises";
import { after, before, describe, test } from "node:test";
import * as agentfold from "agentfold";
import { ensureChatTemplate } from "../../scripts/local-model/chat-templates.mjs";
import { startLocalModel } from "../../scripts/local-model/index.mjs";
import { answerHistory, HISTORIES, RECORDING } from "../package/support/histories.mjs";

const TEMPLATES = [
  "Apertus-8B-Instruct",
  "deepseek-ai-DeepSeek-V3.1",
  "GLM-4.7-Flash",
  "google-gemma-2-2b-it",
  "google-gemma-4-31B-it",
  "meta-llama-Llama-3.3-70B-Instruct",
  "Mistral-Small-3.2-24B-Instruct-2506",
  "mistralai-Ministral-3-14B-Reasoning-2512",
  "openai-gpt-oss-120b",
  "Qwen3.5-4B",
];

const END_TOKEN = 2;
/** The model was not trained on these templates, and the server fails on a reply that its template cannot parse. */
const END_AT_ONCE = { logit_bias: [[END_TOKEN, 100]] };

/** For each template, the outlines of the requests that it took, and those that got each refusal. */
const recording = {};

function record(template, { outline, status, error }) {
  recording[template] ??= [];
  const answers = recording[template];
  let answer = answers.find((known) => known.error?.message === error?.message);
  if (!answer) {
    answer = { status, error, outlines: [] };
    answers.push(answer);
  }
  if (!answer.outlines.includes(outline)) answer.outlines.push(outline);
}

after(async () => {
  if (process.env.RECORD) await writeFile(RECORDING, `${JSON.stringify(recording, null, 2)}\n`);
});

for (const template of TEMPLATES) {
  describe(template, () => {
    let server;
    before(async () => {
      server = await startLocalModel({ chatTemplate: await ensureChatTemplate(template) });
    });
    after(() => server?.stop());
    const config = () => ({ baseURL: server.baseURL, fetch, body: END_AT_ONCE });

    for (const [name, history] of Object.entries(HISTORIES)) {
      test(`${name} is answered`, async () => {
        const exchanges = await answerHistory(agentfold, history, config());
        for (const exchange of exchanges) record(template, exchange);
      });
    }

    for (const protocol of ["openai-responses", "anthropic"]) {
      test(`all at once is answered over ${protocol}`, async () => {
        await answerHistory(agentfold, HISTORIES["all at once"], { protocol, ...config() });
      });
    }
  });
}
