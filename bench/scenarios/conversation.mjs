// A long stored conversation, most of which is folded away: opening it, and going on with it.

import { check, checkCount } from "../sample/check.mjs";
import { TURNS_PER_FOLD } from "../sample/workloads.mjs";
import { answerLast, answerTo, modelSettings, serve } from "./model.mjs";

const ID = "conversation";
const QUESTION = "A question of ordinary length, with a naïve word in it. ".repeat(2);
/** Two for each turn between folds, and for those that a fold keeps. */
const MOST_MESSAGES = 2 * TURNS_PER_FOLD + 10;

export async function openConversation(api, turns, nextTurn) {
  const { store, context } = await converse(api, turns, nextTurn);
  const written = JSON.stringify(context.messages);
  context[Symbol.dispose]();
  let isTreeChecked = false;

  return {
    run: () => api.AgentContext.open(store, ID),
    verify(opened) {
      check(JSON.stringify(opened.messages) === written, "the opened conversation has other messages");
      // Reading the tree makes garbage that later passes would pay for, and each of them opens the same log.
      if (!isTreeChecked) verifyTree(opened, turns);
      isTreeChecked = true;
      opened[Symbol.dispose]();
    },
  };
}

/** A pass is the turns from one fold to the next, so that each pass sends requests of the same sizes. */
export async function takeTurns(api, turns, nextTurn) {
  const { traffic, talkUntilFold, verifyTalk } = await converse(api, turns, nextTurn);
  return { prepare: traffic.reset, run: talkUntilFold, verify: verifyTalk };
}

/** Writes the conversation through real runs, so that its log has all of their records. */
async function converse({ Agent, AgentContext, memoryStore }, turns, nextTurn) {
  const traffic = serve(answerLast, nextTurn);
  const agent = new Agent({ model: modelSettings() });
  const store = memoryStore();
  const context = await AgentContext.open(store, ID);
  const foldNow = { atTokens: 1, summarize: () => "Some questions were answered." };
  let turnsTaken = 0;

  async function talkUntilFold() {
    const seen = { rightAnswers: 0, folds: 0 };
    for (let turn = 1; turn <= TURNS_PER_FOLD; turn++) {
      const question = `${QUESTION}${turnsTaken++}`;
      const run = agent.run(question, turn === TURNS_PER_FOLD ? { context, fold: foldNow } : { context });
      for await (const { type } of run) if (type === "fold") seen.folds++;
      if ((await run.result).text === answerTo(question)) seen.rightAnswers++;
    }
    return seen;
  }

  function verifyTalk({ rightAnswers, folds }) {
    checkCount("requests", traffic.requests, TURNS_PER_FOLD);
    checkCount("right answers", rightAnswers, TURNS_PER_FOLD);
    checkCount("folds", folds, 1);
    const { mostMessages } = traffic;
    check(mostMessages > TURNS_PER_FOLD, "the requests did not hold the history");
    check(mostMessages <= MOST_MESSAGES, `a request held ${mostMessages} messages`);
  }

  while (turnsTaken < turns) {
    traffic.reset();
    verifyTalk(await talkUntilFold());
  }
  return { store, context, traffic, talkUntilFold, verifyTalk };
}

function verifyTree(context, turns) {
  const kinds = context.nodes().map(({ kind }) => kind);
  const countOf = (wanted) => kinds.filter((kind) => kind === wanted).length;
  checkCount("steps", countOf("step"), turns);
  checkCount("folds", countOf("fold"), turns / TURNS_PER_FOLD);
}
