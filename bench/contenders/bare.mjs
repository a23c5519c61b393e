// The plainest loop in JavaScript. It serialises the whole history at every step.

import { firstRequest, step } from "./bare-step.mjs";

export function create({ baseURL, execute, maxSteps }) {
  return async ({ messages, onText }) => {
    const request = firstRequest(messages);
    for (let count = 0; count < maxSteps; count++) {
      const added = await step({ baseURL, body: JSON.stringify(request), execute, onText });
      if (added.length === 0) return;
      request.messages.push(...added);
    }
  };
}
