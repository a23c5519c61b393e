// `node --expose-gc context.mjs CONTEXTS MESSAGES LENGTH` prints what a context holds once it has been sent.

import { Agent, AgentContext } from "agentfold";
import { API_KEY, MODEL } from "../contenders/settings.mjs";
import { answerWith, BASE_URL } from "../sample/fetch.mjs";
import { answerDeltas, conversation } from "../sample/fixtures.mjs";
import { mockModel } from "../sample/model.mjs";
import { WORKLOADS } from "../sample/workloads.mjs";
import { bytesHeld } from "./usage.mjs";

const [contextCount, messageCount, length] = process.argv.slice(2).map(Number);
const QUESTION = "Go.";

const workload = { ...WORKLOADS.cold, steps: 0 };
const answer = answerDeltas(workload).join("");
const respond = mockModel(workload);
const agent = new Agent({
  model: { protocol: workload.protocol, model: MODEL, baseURL: BASE_URL, apiKey: API_KEY },
});

/** Each context gets strings of its own, so that any which it keeps are counted. */
async function sentContext(count) {
  let sentBytes = 0;
  const noteAndRespond = (request) => {
    sentBytes = request.length;
    return respond(request);
  };
  answerWith(noteAndRespond, () => Promise.resolve());

  const context = new AgentContext(conversation(count, length));
  const { text } = await agent.run(QUESTION, { context }).result;
  if (text !== answer || sentBytes < count * length)
    throw new Error("The context was not sent and answered.");
  return context;
}

// The core, and the code that a first run loads, belong to no context.
await sentContext(2);
const before = await bytesHeld();
const contexts = [];
while (contexts.length < contextCount) contexts.push(await sentContext(messageCount));
const held = ((await bytesHeld()) - before) / contexts.length;

const texts = [...conversation(messageCount, length).map(({ content }) => content), QUESTION, answer];
const entries = contexts[0].messages.length;
if (entries !== texts.length) throw new Error(`The context has ${entries} messages.`);
console.log(JSON.stringify({ held, entries, textBytes: Buffer.byteLength(texts.join("")) }));
