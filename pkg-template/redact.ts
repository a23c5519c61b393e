// For messages from code that does not tell its keys, such as a provider package or a tool. It goes by their shape.

const LONGEST_MESSAGE = 1000;

const URL_CREDENTIALS = /(?<=\/\/)[^\s/]+(?=@)/g;
const URL_QUERY = /(?<=\?)[\w-]+=[^\s"']+/g;
const BEARER_TOKEN = /(?<=\bBearer )[^\s"']+/g;
const WORD = /[\w-]+/g;
/** A known prefix, or an unbroken run that is longer than a model's or a parameter's name has. */
const KEY = /^(sk-|AIza)|[a-z\d]{24}/i;

export function redact(message: string): string {
  return message
    .replace(URL_CREDENTIALS, "[redacted]")
    .replace(URL_QUERY, "[redacted]")
    .replace(BEARER_TOKEN, "[redacted]")
    .replace(WORD, (word) => (KEY.test(word) ? "[redacted]" : word))
    .slice(0, LONGEST_MESSAGE);
}
