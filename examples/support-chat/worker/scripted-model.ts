// Stands in for a model, so that the example needs no key. Delete this file once model.ts has a real one.

import type { Message, ModelAdapter, ModelTraits } from "agentfold";

type Reply = string | { name: string; args: object };

const WORD_MS = 40;
const CHARACTERS_PER_TOKEN = 4;
const HELP =
  "I am a script. Ask me to refund an order, to check back in 5 seconds, or for the returns policy.";
const POLICY = [
  "You can return anything within 30 days of its delivery, and you need not give a reason.",
  "Pack the item in its own box if you still have that, with every cable, manual and spare part that came with it.",
  "Print the label from your order's page, and hand the parcel in at any post office. We pay for the postage.",
  "We check each parcel on the day that it arrives, and write to you as soon as we have done so.",
  "The money goes back to the card that you paid with. Most banks show it within five working days.",
  "If an item arrived damaged, send us a photo instead. You can keep the item, and we will send you another.",
  "Gift cards, food and anything that was made to your measurements cannot be returned. That is the whole policy.",
].join("\n\n");

export const scriptedModel: ModelAdapter & ModelTraits = {
  // Far above a real price, so that you can reach the daily cap in a few minutes.
  price: { input: 50, output: 250 },

  async *chatStream({ messages }, { signal }) {
    const reply = replyTo(messages.at(-1) as Message);
    if (typeof reply === "string") {
      for (const content of reply.split(/(?<=\s)(?=\S)/)) {
        await scheduler.wait(WORD_MS, { signal });
        yield { type: "text_delta", content };
      }
    } else {
      yield { type: "tool_call", ...reply };
    }
    yield { type: "finish", usage: { input: countTokens(messages), output: countTokens(reply) } };
  },
};

function replyTo(message: Message): Reply {
  const text = String(message.content);
  if (message.role === "tool") return message.isError ? "All right, I have not done that." : text;

  const topic = text.match(/^Follow-up due: (.+)/)?.[1];
  if (topic) return `I am checking back about ${topic}. Is everything all right now?`;
  const order = text.match(/refund\D{0,40}(\d+)/i)?.[1];
  if (order) return { name: "refund", args: { order } };
  const seconds = text.match(/in (\d+) second/i)?.[1];
  if (seconds) return { name: "schedule_follow_up", args: { topic: "your order", seconds: Number(seconds) } };
  return /policy/i.test(text) ? POLICY : HELP;
}

function countTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}
