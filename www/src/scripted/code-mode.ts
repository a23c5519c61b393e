// Lets the scripted model play in code mode, where it can reach a tool only from a script.

import { CODE_TOOL, codeOf } from "../agent/code-mode";
import { readOutcome } from "../state/script-outcome";
import { reportEmail } from "./email";
import type { Cue, Reply } from "./script";

const DECLARED_TOOL = /^ {2}"?([\w-]+)"?\(args: /gm;
const RETURNED_CALL = /^return await tools(?:\.(\w+)|\["([^"]+)"\])\(.*$(?!\n)/m;

const QUOTES_SCRIPT = `const quotes = [];
for (const seats of [5, 12, 40]) {
  const price = await tools.calculator({ expression: \`\${seats} * 288\` });
  console.log(\`\${seats} seats cost €\${price}\`);
  quotes.push(\`\${seats} seats: €\${price} a year\`);
}
const receipt = await tools.send_email({
  to: "c-1042@example.com",
  subject: "Three quotes",
  body: quotes.join("\\n"),
});
return { quotes, receipt };`;

export function emailQuotes({ lastCall, result }: Cue, isCodeMode: boolean): Reply {
  if (lastCall && readOutcome(result)) {
    return {
      text: "The quotes are on their way. That took four calls, and I read only what the script gave.",
    };
  }
  if (lastCall) {
    const report = reportEmail(result, { sent: "The quotes were sent.", unsent: "I sent no quotes." });
    return { text: `The script did not reach its end. ${report}` };
  }
  if (!isCodeMode) return { text: "For that, switch on code mode under **Tools**." };
  return {
    text: "**Code mode** is on, until you switch it off under Tools. I write one script that calls the tools, and its email still waits for your approval.",
    calls: [{ name: CODE_TOOL, args: { code: QUOTES_SCRIPT } }],
  };
}

/** The names of the tools that a script may call, from the description of the code tool. */
export function declaredTools(description: string): string[] {
  return Array.from(description.matchAll(DECLARED_TOOL), ([, name = ""]) => name);
}

/** Puts a reply's calls into one script, which returns the result of the last. */
export function withCallsInScript(reply: Reply): Reply {
  const { calls = [] } = reply;
  if (calls.length === 0 || calls.some(({ name }) => name === CODE_TOOL)) return reply;
  const lines = calls.map(({ name, args }, index) => {
    const member = /^[a-z_]\w*$/i.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
    return `${index === calls.length - 1 ? "return " : ""}await tools${member}(${JSON.stringify(args)});`;
  });
  return { ...reply, calls: [{ name: CODE_TOOL, args: { code: lines.join("\n") } }] };
}

/** Reads a script of `withCallsInScript` as its last call, so that a scene goes on as it does without code mode. */
export function asDirectCall(cue: Cue, args: unknown): Cue {
  const [, dotted, quoted] = codeOf(args)?.match(RETURNED_CALL) ?? [];
  const lastCall = dotted ?? quoted;
  if (cue.lastCall !== CODE_TOOL || !lastCall) return cue;
  const outcome = readOutcome(cue.result);
  if (!outcome) return { lastCall, result: cue.result };
  const { value } = outcome;
  return { lastCall, result: typeof value === "string" ? value : JSON.stringify(value) };
}
