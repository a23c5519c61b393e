// Rewrites replies in OpenAI's form. Newer models have it already, and older ones give `{ response, tool_calls }`.
// What is in neither form passes unchanged, for the core to report.

import { parseFields, readMembers, splitJson, writeMembers } from "../../transports/json-text.js";

const OLDER_KEYS = ["response", "tool_calls", "usage"];

export function toCompletion(reply: string): string {
  return toChoices(reply, "message");
}

export async function* toChunks(payloads: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const payload of payloads) yield toChoices(payload, "delta");
}

export function toEmbeddings(reply: string): string {
  const { data, usage } = parseFields(reply);
  if (!Array.isArray(data) || !data.every(Array.isArray)) return reply;
  return JSON.stringify({ data: data.map((embedding) => ({ embedding })), usage });
}

function toChoices(payload: string, key: "message" | "delta"): string {
  const fields = parseFields(payload);
  const hasChoices = Array.isArray(fields.choices) && fields.choices.length > 0;
  if (hasChoices || !OLDER_KEYS.some((name) => name in fields)) return payload;
  const members = readMembers(payload);
  const calls = Array.isArray(fields.tool_calls) ? splitJson(members.get("tool_calls") as string) : [];
  const message = writeMembers([
    ["content", toText(members.get("response"))],
    ["tool_calls", `[${calls.map(toCall).join(",")}]`],
  ]);
  const choice = writeMembers([
    [key, message],
    ["finish_reason", members.get("finish_reason")],
  ]);
  return writeMembers([
    ...members,
    ["response", undefined],
    ["tool_calls", undefined],
    ["choices", `[${choice}]`],
  ]);
}

/** The service parses text that looks like JSON, so a digit comes as a number, and structured output as an object. */
function toText(json: string | undefined): string | undefined {
  return json === undefined || json === "null" || json.startsWith('"') ? json : JSON.stringify(json);
}

/** The oldest form of a call is `{ name, arguments }`, with no `function` around them. */
function toCall(call: string): string {
  const fields = parseFields(call);
  if ("function" in fields || !("name" in fields || "arguments" in fields)) return call;
  return writeMembers([...readMembers(call), ["function", call]]);
}
