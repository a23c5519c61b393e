// Reads a script as models really write it: in a code fence, or wrapped in a function. No line changes its number.
//
// Patterns only propose a form. Whether a text is one whole statement is for the compiler to say.

const FENCE = /^[ \t]*(```|~~~)/;
const OPENING_FENCE = /(```+|~~~+)(javascript|typescript|js|ts)?/i;
/** What a sentence before a fence lacks, and code that has a fence within a string has. */
const SIGNS_OF_CODE = /[`"{}=;]|\/\*|\w\(/;
const LEADING_COMMENTS = /^(\s+|\/\/.*|\/\*[\s\S]*?\*\/)*/;
const NAMING = /^(const|let|var)\s+\w+\s*=\s*(?=async\b|function\b)/;
/** A function, or the call of one that is written in place. */
const FUNCTION = /^(await\s*)?(\(|async\b|function\b|\w+\s*=>)/;
const DECLARATION = /^(async\s+)?function\b/;
/** After a function that is read as an expression, such a line would call it. */
const CONTINUATION = /^[([`]/m;
const UNINDENTED = /^[\w$(]/;
/** As in `await main()`. */
const CALL = /^(?:await\s+)?(\w+)\((?:tools)?\)/;
/** Only these are called for the script, since any other function that it leaves unused may be meant to stay so. */
const ENTRY_NAMES = ["main", "run"];

type Compiles = (body: string) => boolean;

/** The bodies of an async function that `code` may stand for. The first that compiles is the one that was meant. */
export function possibleBodies(code: string, compiles: Compiles): string[] {
  const bodiesOf = (text: string) => [
    asOneFunction(text),
    returningLastCall(text, compiles),
    returningEntry(text),
    text,
  ];
  const text = withoutFence(code);
  const bodies = [...bodiesOf(text), ...(/^export /m.test(text) ? bodiesOf(withoutExports(text)) : [])];
  return bodies.filter((body) => body !== undefined);
}

/** Empties the lines outside the fence. It ends at the last mark, since the script may write Markdown itself. */
function withoutFence(code: string): string {
  const lines = code.split("\n");
  const marks = lines.flatMap((line, index) => (FENCE.test(line) ? [index] : []));
  const [first, last] = [marks[0], marks.at(-1)];
  if (first === undefined || last === undefined || SIGNS_OF_CODE.test(lines.slice(0, first).join()))
    return code;
  if (first < last) return lines.map((line, index) => (index > first && index < last ? line : "")).join("\n");
  // The fence is not closed, or not on a line of its own.
  return code.replace(OPENING_FENCE, "").trimEnd().replace(/```$/, "");
}

function withoutExports(text: string): string {
  return text.replace(/^export default /m, "return ").replace(/^export /gm, "");
}

/** At the end of a body, it compiles only if `statement` is exactly one. That may end in a semicolon and comments. */
function returning(statement: string): string {
  return `;do return ${statement}\nwhile (false)`;
}

function asOneFunction(text: string): string | undefined {
  const comments = LEADING_COMMENTS.exec(text)?.[0] ?? "";
  const statement = text.slice(comments.length).replace(NAMING, "");
  const isFunction = DECLARATION.test(statement) ? !CONTINUATION.test(statement) : FUNCTION.test(statement);
  return isFunction ? comments + returning(statement) : undefined;
}

/** For a script that ends in `main();` or in `(async () => { … })();`. */
function returningLastCall(text: string, compiles: Compiles): string | undefined {
  const lines = text.split("\n");
  const start = lines.map((line) => UNINDENTED.test(line)).lastIndexOf(true);
  const [before, statement] = [lines.slice(0, start).join("\n"), lines.slice(start).join("\n")];
  const called = CALL.exec(statement)?.[1];
  const isCall = called === undefined ? statement.startsWith("(async") : declares(before, called);
  // Unless each part stands alone, the call lies within a block, a string or another statement.
  const isLast = start > 0 && isCall && compiles(before) && compiles(returning(statement));
  return isLast ? `${before}\n${returning(statement)}` : undefined;
}

function returningEntry(text: string): string | undefined {
  const isUsed = (name: string) => new RegExp(`(?<!function )\\b${name}\\(|[(,=] ?${name}\\b`).test(text);
  const entry = ENTRY_NAMES.find((name) => declares(text, name));
  return entry === undefined || isUsed(entry) ? undefined : `${text}\n;return ${entry}`;
}

function declares(text: string, name: string): boolean {
  return new RegExp(`^((async )?function ${name}\\b|(const|let|var) ${name} = async\\b)`, "m").test(text);
}
