import type { Message, Part } from "agentfold";

export type Attachment = Exclude<Part, { type: "text" }>;

export function partsOf(content: string | Part[]): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function textOf({ content }: Pick<Message, "content">): string {
  if (typeof content === "string") return content;
  return content.map((part) => (part.type === "text" ? part.text : `[${part.name ?? part.type}]`)).join(" ");
}
