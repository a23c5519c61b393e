// Reads a script as models really write it: in a code fence, or wrapped in a function. No line changes its number.

const FENCE = /^[ \t]*(```|~~~)/;
const OPENING_FENCE = /(```+|~~~+)(javascript|typescript|js|ts)?/i;
/** The code may be one function, or the call of one. */
const STARTS_AS_FUNCTION = /^(await\s*)?(\(|async\b|function\b|\w+\s*=>)/;
const DECLARATION = /^(async\s+)?function\b/;
const UNINDENTED_START = /^[\w$([`]/;
const BLANK_OR_COMMENT = /^\s*(\/\/|$)/;
const LEADING_COMMENTS = /^(\s+|\/\/.*|\/\*[\s\S]*?\*\/)*/;
const NAMING = /^(const|let|var)\s+\w+\s*=\s*(?=async\b|function\b)/;
/** As in `await main();`. */
const CALL = /^(?:await\s+)?(\w+)\((?:tools)?\)/;

/** The bodies of an async function that `code` may stand for. The first that compiles is the one that was meant. */
export function possibleBodies(code: string): string[] {
  const texts = FENCE.test(code.trimStart()) ? [withoutFence(code)] : [code, withoutFence(code)];
  const bodies = texts.flatMap((text) => [...bodiesOf(text), ...bodiesOf(withoutExports(text))]);
  return [...new Set(bodies)];
}

function bodiesOf(text: string): string[] {
  const bodies = [asExpression(text), returningLastCall(text), returningMain(text), text];
  return bodies.filter((body) => body !== undefined);
}

/** Empties the lines outside the fence. It ends at the last mark, since the script may write Markdown itself. */
function withoutFence(code: string): string {
  const lines = code.split("\n");
  const marks = lines.flatMap((line, index) => (FENCE.test(line) ? [index] : []));
  const [first, last] = [marks[0], marks.at(-1)];
  if (first === undefined || last === undefined) return code;
  if (first < last) return lines.map((line, index) => (index > first && index < last ? line : "")).join("\n");
  // The fence is not closed, or not on a line of its own.
  return code.replace(OPENING_FENCE, "").trimEnd().replace(/```$/, "");
}

function withoutExports(text: string): string {
  return text.replace(/^export default /m, "return ").replace(/^export /gm, "");
}

function asExpression(text: string): string | undefined {
  const comments = LEADING_COMMENTS.exec(text)?.[0] ?? "";
  const expression = text.slice(comments.length).replace(NAMING, "").trimEnd().replace(/;$/, "");
  // As an expression, a declared function would be called with a parenthesis that follows it.
  const isWhole = DECLARATION.test(expression)
    ? expression.endsWith("}")
    : STARTS_AS_FUNCTION.test(expression);
  return isWhole ? `return (${comments}${expression}\n)` : undefined;
}

/** For a script that ends in `main();` or in `(async () => { … })();`. */
function returningLastCall(text: string): string | undefined {
  const lines = text.trimEnd().split("\n");
  const start = lines.map((line) => UNINDENTED_START.test(line)).lastIndexOf(true);
  const statement = lines.slice(start).join("\n");
  const called = CALL.exec(statement)?.[1];
  const isCall = called === undefined ? statement.startsWith("(async") : declares(text, called);
  // After `if (done)` or `const value =`, the call is no statement of its own.
  const previous = lines
    .slice(0, start)
    .filter((line) => !BLANK_OR_COMMENT.test(line))
    .at(-1);
  if (!isCall || !/[;}]\s*$/.test(previous ?? "")) return undefined;
  return [...lines.slice(0, start), `;return ${statement}`].join("\n");
}

/** Only `main` is called for the script, since any other function that it leaves unused may be meant to stay so. */
function returningMain(text: string): string | undefined {
  const isUnused = text.match(/\bmain\b/g)?.length === 1;
  return isUnused && declares(text, "main") ? `${text}\n;return main` : undefined;
}

function declares(text: string, name: string): boolean {
  return new RegExp(`^((async )?function ${name}\\b|(const|let|var) ${name} = async\\b)`, "m").test(text);
}
