import type { ContextNode, Message } from "agentfold";
import { outcomeOfResult } from "../../state/call-outcome";
import { textOf } from "../../state/content";
import { callsIn, scriptsByNode } from "../../state/scripts";
import { formatCalls, formatCount } from "../format";

interface Description {
  tone: "user" | "step" | "child" | "script" | "fold";
  who: string;
  what: string;
}

export function describe(node: ContextNode): Description {
  const { kind, messages, child, model, summary } = node;
  const [first] = messages;
  if (kind === "fold") return { tone: "fold", who: child ? `${child} · fold` : "fold", what: summary ?? "" };
  const what = listCalls(messages) || (first ? textOf(first).slice(0, 80) || listFiles(first) : "");
  const script = scriptsByNode.value.get(node.id);
  if (script?.start === node) {
    const who = script.result && outcomeOfResult(script.result) === "failed" ? "failed script" : "script";
    return { tone: "script", who: `${who} · ${formatCalls(script.calls.length)}`, what };
  }
  if (script) return { tone: "script", who: "called by the script", what };
  if (child !== undefined)
    return { tone: "child", who: first?.role === "user" ? `to ${child}` : child, what };
  if (first?.role === "assistant") return { tone: "step", who: model ?? "assistant", what };
  return { tone: "user", who: first?.role === "user" ? "you" : "system", what };
}

function listFiles(message: Message): string {
  return message.role === "assistant" ? textOf({ content: message.files ?? [] }) : "";
}

function listCalls(messages: Message[]): string {
  const counts = new Map<string, number>();
  for (const { call } of callsIn(messages)) counts.set(call.name, (counts.get(call.name) ?? 0) + 1);
  const names = Array.from(counts, ([name, count]) =>
    count > 1 ? `${name}() × ${formatCount(count)}` : `${name}()`,
  );
  return names.join(" ");
}
