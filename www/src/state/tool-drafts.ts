// Tools as they are being typed. They outlast the editor and a reload, until they are saved or discarded.

import { persisted } from "./persisted";
import type { ToolSetting } from "./settings";

export interface ToolDraft extends Omit<ToolSetting, "parameters" | "isOn"> {
  parameters: string;
  /** The name of the tool that it began as. A new one has none. */
  replaces?: string;
}

const NEW_TOOL: ToolSetting = {
  name: "count_words",
  description: "Counts the words in a text.",
  parameters: { text: { type: "string", required: true } },
  code: "async ({ text }) => {\n  return text.split(/\\s+/).filter(Boolean).length;\n}",
  isOn: true,
};

/** Each tab has its own, or typing in one would replace what was typed in another. */
const drafts = persisted<ToolDraft[]>("toolDrafts", [], {
  area: "sessionStorage",
  example: [{ name: "", description: "", parameters: "", code: "" }],
});

/** Without a tool, that of a new one. */
export function draftOf(tool?: ToolSetting): ToolDraft {
  const { isOn: _, parameters, ...rest } = tool ?? NEW_TOOL;
  const untouched = { ...rest, parameters: JSON.stringify(parameters, null, 2), replaces: tool?.name };
  return drafts.value.find(({ replaces }) => replaces === tool?.name) ?? untouched;
}

export function hasDraft(tool?: ToolSetting): boolean {
  return drafts.value.some(({ replaces }) => replaces === tool?.name);
}

export function keepDraft(draft: ToolDraft): void {
  drafts.value = [...draftsOtherThan(draft), draft];
}

export function discardDraft(draft: ToolDraft): void {
  drafts.value = draftsOtherThan(draft);
}

function draftsOtherThan({ replaces }: ToolDraft): ToolDraft[] {
  return drafts.value.filter((other) => other.replaces !== replaces);
}
