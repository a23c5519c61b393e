// What the scripted model may say of an email. It has only a result's text, since the protocol marks no errors.

import { CALLS_START } from "../state/script-outcome";

/** The sample tool's result, or its line among a failed script's calls. */
const SENT = /^Accepted for |× send_email: succeeded$/m;
const NOT_RUN = /This call was (denied|not run)\.|× send_email: not run$|There is no tool named/m;

/** Says that the email was sent, or that it was not, only if `result` shows it. */
export function reportEmail(result: string, words: { sent: string; unsent: string }): string {
  const [, scriptCalls] = result.split(CALLS_START);
  const endedBefore = scriptCalls !== undefined && !scriptCalls.includes("send_email");
  if (endedBefore || NOT_RUN.test(result)) return words.unsent;
  if (SENT.test(result)) return words.sent;
  return "I cannot tell whether the email was sent. Check that before you send it again.";
}
