// The other end of payments.mjs: what it has seen is what really happened.

import { serve } from "./server.mjs";
import { deferred } from "./waiting.mjs";

/** With `isSlow`, the first payment is taken at once but answered only after `answer()`. */
export async function startBank(t, { isSlow = false } = {}) {
  const payments = [];
  const reached = deferred();
  const answered = deferred();
  const url = await serve(t, async (request) => {
    payments.push(Object.fromEntries(new URL(request.url).searchParams));
    reached.resolve();
    if (isSlow && payments.length === 1) await answered.promise;
    return new Response("Paid.", { headers: { "access-control-allow-origin": "*" } });
  });
  return { url, payments, reached: reached.promise, answer: answered.resolve };
}
