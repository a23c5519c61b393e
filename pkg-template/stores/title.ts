import { AgentError } from "../errors.js";
import { outsidePair } from "../surrogates.js";

// These count UTF-16 code units.
const LONGEST_TITLE = 200;
const LONGEST_FIRST_WORDS = 60;
/** A space before this is too early to cut at, as in a language that is written without spaces. */
const SHORTEST_FIRST_WORDS = 20;
const LONGEST_READ = 2000;

/** The first words of `text`, on one line. */
export function titleFromText(text: string): string {
  const start = text.trimStart().slice(0, LONGEST_READ);
  const line = start.replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (line.length <= LONGEST_FIRST_WORDS) return line;
  const space = line.lastIndexOf(" ", LONGEST_FIRST_WORDS);
  return line.slice(0, space >= SHORTEST_FIRST_WORDS ? space : characterStart(line, LONGEST_FIRST_WORDS));
}

/** Gives a title that a user chose, without the space around it. */
export function checkTitle(title: unknown): string {
  const trimmed = typeof title === "string" ? title.trim() : "";
  if (trimmed !== "" && trimmed.length <= LONGEST_TITLE) return trimmed;
  throw new AgentError("invalid_input", `title must be a string of 1 to ${LONGEST_TITLE} characters`);
}

/** Where the character at `index` begins, so that a cut there splits no emoji and drops no accent. */
function characterStart(text: string, index: number): number {
  // Firefox before 125 has no segmenter.
  const start = Intl.Segmenter && new Intl.Segmenter().segment(text).containing(index)?.index;
  return start || outsidePair(text, index);
}
