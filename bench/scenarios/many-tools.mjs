// A run of one request, by an agent with many large tools.

import { isDeepStrictEqual } from "node:util";
import { check, checkCount } from "../sample/check.mjs";
import { largeDefinition } from "../sample/definitions.mjs";
import { answerWith } from "../sample/fetch.mjs";
import { chunksOf, modelSettings, parseRequest } from "./model.mjs";

const ANSWER = "Done.";

/** A pass is `runs` runs at once. */
export function manyTools({ Agent, tool }, count, wait, runs = 1) {
  const definitions = Array.from({ length: count }, (_, index) => largeDefinition(`tool_${index}`));
  const tools = definitions.map((definition) => tool({ ...definition, execute: () => "Unused." }));
  const agent = new Agent({ model: modelSettings(), tools });

  // Parsing a request would cost more than the run does, so that waits for `verify`.
  const requests = [];
  answerWith((request) => {
    requests.push(request);
    return chunksOf(ANSWER, request.length);
  }, wait);
  let verified;

  return {
    run: () => Promise.all(Array.from({ length: runs }, () => agent.run("Go.").result)),
    verify(results) {
      checkCount("right answers", results.filter(({ text }) => text === ANSWER).length, runs);
      checkCount("requests", requests.length, runs);
      for (const request of requests.splice(0)) {
        // Comparing bytes leaves no garbage for the next pass to pay for.
        if (!isDeepStrictEqual(request, verified)) verifyTools(parseRequest(request).tools, definitions);
        verified = request;
      }
    },
  };
}

function verifyTools(sent, definitions) {
  checkCount("tools in the request", sent.length, definitions.length);
  const isWhole = (definition, index) => isDeepStrictEqual(sent[index].function, definition);
  check(definitions.every(isWhole), "a tool was sent with another definition");
}
