// For messages from code that does not tell its keys, such as a provider package or a tool. It goes by their shape.

export const REDACTED = "[redacted]";

const LONGEST_MESSAGE = 1000;

const URL_CREDENTIALS = /(?<=\/\/)[^\s/]+(?=@)/g;
const URL_QUERY = /(?<=\?)[\w-]+=[^\s"']+/g;
const BEARER_TOKEN = /(?<=\bBearer )[^\s"']+/g;
const WORD = /[\w-]+/g;
const KEY_PREFIX = /^(sk-|AIza)/i;
/** Longer than any part of a model's name. */
const LONG_RUN = /[a-z\d]{24,}/gi;
/** The name of a parameter or a quota, such as `GenerateRequestsPerDayPerProject`. */
const CAMEL_CASE = /^[a-z]*([A-Z][a-z]{2,})+$/;

export function redact(message: string): string {
  return message
    .replace(URL_CREDENTIALS, REDACTED)
    .replace(URL_QUERY, REDACTED)
    .replace(BEARER_TOKEN, REDACTED)
    .replace(WORD, (word) => (looksLikeKey(word) ? REDACTED : word))
    .slice(0, LONGEST_MESSAGE);
}

function looksLikeKey(word: string): boolean {
  const runs = word.match(LONG_RUN) ?? [];
  return KEY_PREFIX.test(word) || runs.some((run) => !CAMEL_CASE.test(run));
}
