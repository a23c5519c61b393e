// Checks, saves and deletes the user's own tools.

import { tool } from "agentfold";
import { CODE_TOOL } from "../agent/code-mode";
import { MEMORY_TOOLS } from "../agent/memory-tools";
import { SUB_AGENT } from "../agent/sample-tools";
import { checkCode } from "../agent/sandbox/run-tool";
import { change, settings, type ToolSetting } from "./settings";
import { discardDraft, type ToolDraft } from "./tool-drafts";

export interface ToolFault {
  field: "name" | "description" | "parameters" | "code";
  message: string;
}

const BUILT_IN = [CODE_TOOL, SUB_AGENT.name, ...Object.values(MEMORY_TOOLS)];
const PLAIN_TOOL = { name: "tool", description: "A tool.", parameters: {} };

/** Gives what to correct, if the tool could not be saved. */
export async function saveTool(draft: ToolDraft): Promise<ToolFault | undefined> {
  const codeFault = await faultInCode(draft.code);
  // Nothing is awaited from here on, so a name that is free is still free when it is stored.
  const { replaces, ...typed } = { ...draft, name: draft.name.trim() };
  const fault = faultInName(typed.name, replaces) ?? faultInDefinition(typed) ?? codeFault;
  if (fault) return fault;

  const { tools } = settings.value;
  const old = tools.find(({ name }) => name === replaces);
  const saved = { ...typed, parameters: parseParameters(typed), isOn: old?.isOn ?? true };
  change({ tools: old ? tools.with(tools.indexOf(old), saved) : [...tools, saved] });
  discardDraft(draft);
}

export function deleteTool(draft: ToolDraft): void {
  change({ tools: settings.value.tools.filter(({ name }) => name !== draft.replaces) });
  discardDraft(draft);
}

function faultInName(name: string, replaces: string | undefined): ToolFault | undefined {
  const taken = [...BUILT_IN, ...settings.value.tools.map((other) => other.name)];
  if (name !== replaces && taken.includes(name)) {
    return { field: "name", message: `A tool is named ${name} already.` };
  }
}

/** The library is given one more field at a time, so that its refusal is about that field. */
function faultInDefinition(draft: ToolDraft): ToolFault | undefined {
  const { name, description } = draft;
  return (
    refusal("name", () => tool({ ...PLAIN_TOOL, name })) ??
    refusal("description", () => tool({ ...PLAIN_TOOL, name, description })) ??
    refusal("parameters", () => tool({ name, description, parameters: parseParameters(draft) }))
  );
}

function refusal(field: ToolFault["field"], define: () => unknown): ToolFault | undefined {
  try {
    define();
  } catch (error) {
    return { field, message: (error as Error).message };
  }
}

async function faultInCode(code: string): Promise<ToolFault | undefined> {
  try {
    await checkCode(code);
  } catch (error) {
    return { field: "code", message: `The code cannot be used: ${(error as Error).message}` };
  }
}

function parseParameters({ parameters }: ToolDraft): ToolSetting["parameters"] {
  try {
    return JSON.parse(parameters.trim() || "{}");
  } catch (error) {
    throw new Error(`The parameters must be JSON: ${(error as Error).message}`);
  }
}
