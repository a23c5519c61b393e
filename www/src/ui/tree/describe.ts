import type { ContextNode } from "agentfold";
import { textOf } from "../../state/content";

export interface Description {
  tone: "user" | "step" | "child" | "fold";
  who: string;
  what: string;
}

export function describe({ kind, messages: [first], child, model, summary }: ContextNode): Description {
  if (kind === "fold") return { tone: "fold", who: child ? `${child} · fold` : "fold", what: summary ?? "" };
  const calls = first?.role === "assistant" ? first.toolCalls?.map(({ name }) => `${name}()`) : undefined;
  const what = calls?.join(" ") ?? (first ? textOf(first).slice(0, 80) : "");
  if (child !== undefined)
    return { tone: "child", who: first?.role === "user" ? `to ${child}` : child, what };
  if (first?.role === "assistant") return { tone: "step", who: model ?? "assistant", what };
  return { tone: "user", who: first?.role === "user" ? "you" : "system", what };
}
