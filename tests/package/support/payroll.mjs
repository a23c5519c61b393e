// A script that pays three people, each after an approval. It runs in any runtime, and its bank is that of bank.mjs.

import { payToolFor } from "./payments.mjs";
import { scriptAgent } from "./scripts.mjs";

/** A replay would make other calls if its random numbers, its clock or its time zone differed. */
export const PAYROLL = `
  const paid = [];
  for (const euros of [1, 2, 3]) {
    const note = Math.random() + new Date().toString();
    paid.push(await tools.pay({ euros, note }).catch((error) => error.message));
  }
  return paid;`;

export function payrollAgent(bank) {
  return scriptAgent([payToolFor(bank)]);
}
