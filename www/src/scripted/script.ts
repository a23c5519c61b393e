// What the scripted model says. It goes by the request alone, so it also plays after a reload or a rewind.

import { CODE_TOOL } from "../agent/code-mode";
import { SUB_AGENT } from "../agent/sample-tools";
import { valueFromText } from "../state/workflows/input";
import { asDirectCall, declaredTools, emailQuotes, withCallsInScript } from "./code-mode";
import { reportEmail } from "./email";
import { consultMemory, keepNotes, RETRIEVED_START } from "./remembering";
import { playWorkflowStep } from "./workflows";

interface WireMessage {
  role: string;
  content?: string | { type: string; text?: string }[] | null;
  tool_calls?: { function: { name: string; arguments: string } }[];
}

export interface ChatBody {
  messages: WireMessage[];
  tools?: { function: { name: string; description?: string } }[];
}

export interface Reply {
  reasoning?: string;
  text?: string;
  calls?: { name: string; args: unknown }[];
  /** Its first try gets a 503, to show a retry. */
  failsOnce?: boolean;
}

/** Where a scene stands: the last call of the last step since the question, and that call's result. */
export interface Cue {
  lastCall?: string;
  result: string;
}

export const PROMPTS = {
  tour: "Prepare the renewal for customer C-1042 and email it.",
  sum: "What is 6 times 7?",
  script: "Use code mode to email three quotes.",
  essay: "Explain the history tree at length.",
};

const FOLD_START = "Summary of earlier messages";

export function replyTo({ messages, tools = [] }: ChatBody): Reply {
  const offered = tools.map((tool) => tool.function);
  const inScripts = declaredTools(offered.find(({ name }) => name === CODE_TOOL)?.description ?? "");
  if (inScripts.length > 0) return withCallsInScript(chooseReply(messages, [CODE_TOOL, ...inScripts]));
  return chooseReply(
    messages,
    offered.map(({ name }) => name),
  );
}

function chooseReply(sent: WireMessage[], toolNames: string[]): Reply {
  const { messages, recalled } = splitRecalled(sent);
  const system = messages[0]?.role === "system" ? textOf(messages[0]) : "";
  const asked = messages.findLastIndex(
    (message) => message.role === "user" && !textOf(message).startsWith(FOLD_START),
  );
  const question = textOf(messages[asked]);
  const lastStep = messages.slice(asked).findLast((message) => message.tool_calls);
  const called = lastStep?.tool_calls?.at(-1)?.function;
  const result = textOf(messages.at(-1));
  const cue = asDirectCall({ lastCall: called?.name, result }, valueFromText(called?.arguments ?? "{}"));
  const asWorkflowStep = playWorkflowStep(system, question);
  if (asWorkflowStep) return { text: asWorkflowStep };
  if (system === SUB_AGENT.system) return analyst(cue);
  if (/^summari[sz]e/i.test(system)) return summary(question);
  if (question === PROMPTS.tour) return tour(cue);
  if (question === PROMPTS.script) return emailQuotes(cue, toolNames.includes(CODE_TOOL));
  if (question === PROMPTS.essay) return { text: ESSAY };
  const aboutNotes = keepNotes({ ...cue, question, toolNames });
  if (aboutNotes) return aboutNotes;
  if (cue.lastCall) return { text: `\`${cue.lastCall}\` gave: ${cue.result}` };
  return improvise(question) ?? consultMemory(question, recalled, toolNames) ?? { text: HELP };
}

/** `recall` ends a request with a message of the user's role, which is neither the question nor a result. */
function splitRecalled(messages: WireMessage[]): { messages: WireMessage[]; recalled: string } {
  const last = messages.at(-1);
  const isRecalled = last?.role === "user" && textOf(last).startsWith(RETRIEVED_START);
  return isRecalled
    ? { messages: messages.slice(0, -1), recalled: textOf(last) }
    : { messages, recalled: "" };
}

function tour({ lastCall, result }: Cue): Reply {
  switch (lastCall) {
    case undefined:
      return {
        reasoning:
          "A renewal needs today's date and the yearly price. Neither depends on the other, so both calls can run at once.",
        text: "I'll start with the date and the yearly price of one seat.",
        calls: [
          { name: "clock", args: { timeZone: "Europe/Oslo" } },
          { name: "calculator", args: { expression: "24 * 12" } },
        ],
      };
    case "calculator":
      return {
        failsOnce: true,
        text: "The discount is a job for a **sub-agent**. It works in a branch of its own, and I see only its answer.",
        calls: [
          {
            name: SUB_AGENT.name,
            args: { input: `A seat costs €${result} a year. Take 15% off for a renewal.` },
          },
        ],
      };
    case SUB_AGENT.name:
      return {
        text: "Now the customer. This tool labels its result `pii`, so from here on only a model that is cleared for that label gets the conversation.",
        calls: [{ name: "customer", args: { id: "C-1042" } }],
      };
    case "customer":
      return {
        text: "The private model has taken over. Sending is a side effect, so it waits for your **approval**. Reload the page if you like: it will still be waiting.",
        calls: [{ name: "send_email", args: RENEWAL }],
      };
    default: {
      const report = reportEmail(result, {
        sent: "The renewal is on its way.",
        unsent: "I did not send it.",
      });
      return { text: `${report}\n\n${RECAP}` };
    }
  }
}

function analyst({ lastCall, result }: Cue): Reply {
  if (lastCall) return { text: `With 15% off, a seat costs €${Number(result).toFixed(2)} a year.` };
  return { calls: [{ name: "calculator", args: { expression: "288 * 0.85" } }] };
}

function summary(transcript: string): Reply {
  const used = ["clock", "calculator", SUB_AGENT.name, "customer", "send_email"].filter((name) =>
    transcript.includes(name),
  );
  const tools = used.length > 0 ? ` It mentions ${used.join(", ")}.` : "";
  return {
    text: `A scripted summary stands for ${transcript.length} characters of earlier conversation.${tools}`,
  };
}

function improvise(question: string): Reply | undefined {
  const [, name, json] = question.match(/^call (\S+)\s*(.*)$/is) ?? [];
  if (name) return { calls: [{ name, args: valueFromText(json || "{}") }] };
  const [, a, word = "", b] = question.match(/(-?[\d.]+) ?(times|plus|minus|[-+*/]) ?(-?[\d.]+)/) ?? [];
  const operator = { times: "*", plus: "+", minus: "-" }[word] ?? word;
  return a ? { calls: [{ name: "calculator", args: { expression: `${a} ${operator} ${b}` } }] } : undefined;
}

function textOf(message: WireMessage | undefined): string {
  const content = message?.content ?? "";
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
}

const RENEWAL = {
  to: "c-1042@example.com",
  subject: "Your renewal",
  body: "Your Team plan renews at €244.80 a seat, 15% below the list price. For 12 seats that is €2,937.60 a year.",
};

const RECAP = `| You just saw | Look again under |
| --- | --- |
| Parallel tools, a retry and a sub-agent | Timeline |
| A label keep data from a model | Routing |
| Old steps folded into a summary | Tree |

In the tree, pick any node and **rewind** to go another way.`;

const HELP = `I am a **scripted model**, so I know only a few things:

- sums, such as \`12 times 12\`
- \`call clock {"timeZone": "Asia/Tokyo"}\`, which calls any tool, your own included

Connect a real model under **Routing**.`;

const ESSAY = `## The history is a tree

While this streams, try **Stop**, or send a message to **steer** the run.

Each message, step and fold is a node that never changes. A conversation is a pointer to one of them, the *head*, and the model sees the path from the root to there.

### What follows from that

1. **Rewinding** moves the pointer. The branch that you leave is kept, so you can compare the two and go back.
2. **Storing** is appending. A crash can lose only what was not yet written, and never leaves a call without its result.
3. **Folding** adds a node with a summary. The model sees less, and the originals stay in the tree.

\`\`\`js
const start = context.snapshot();
await agent.run("Plan it by train.", { context }).result;
context.restore(start);
await agent.run("Plan it by air.", { context }).result;
\`\`\`

> A sub-agent writes a branch of its own in the same tree, so its work is stored, resumed and billed with the rest.

That is all there is to it: one structure, read in several ways.`;
