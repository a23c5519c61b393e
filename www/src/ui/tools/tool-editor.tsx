import { signal } from "@preact/signals";
import { Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { buildTool } from "../../agent/build";
import { MEMORY_TOOLS } from "../../agent/memory-tools";
import { runCode } from "../../agent/run-code";
import { SUB_AGENT } from "../../agent/sample-tools";
import { change, settings, type ToolSetting } from "../../state/settings";
import { Button, Checkbox, Dialog, Field } from "../controls";
import { formatValue } from "../format";

/** A tool as it is typed. `replaces` is the name of the one that it began as. */
type Draft = Omit<ToolSetting, "parameters"> & { parameters: string; replaces?: string };

const EXAMPLE: ToolSetting = {
  name: "count_words",
  description: "Counts the words in a text.",
  parameters: { text: { type: "string", required: true } },
  code: "async ({ text }) => {\n  return text.split(/\\s+/).filter(Boolean).length;\n}",
  isOn: true,
};
const COMPILE_TIMEOUT_MS = 3000;

export const isEditing = signal(false);
/** By `replaces`. They outlast the dialog, so that closing it by mistake loses nothing. */
const drafts = new Map<string | undefined, Draft>();
const draft = signal(toDraft());

export function edit(tool?: ToolSetting): void {
  draft.value = drafts.get(tool?.name) ?? toDraft(tool);
  isEditing.value = true;
}

function toDraft(tool?: ToolSetting): Draft {
  const start = tool ?? EXAMPLE;
  return { ...start, parameters: formatValue(start.parameters), replaces: tool?.name };
}

function update(changes: Partial<Draft>): void {
  draft.value = { ...draft.value, ...changes };
  drafts.set(draft.value.replaces, draft.value);
}

/** Without a tool, deletes the one that is being edited. */
function finish(tool?: ToolSetting): void {
  const { replaces } = draft.value;
  const { tools } = settings.value;
  const index = tools.findIndex(({ name }) => name === replaces);
  const position = index < 0 ? tools.length : index;
  const replacement = tool ? [tool] : [];
  change({ tools: tools.toSpliced(position, 1, ...replacement) });
  drafts.delete(replaces);
  isEditing.value = false;
}

/** Throws what to correct. */
async function check({ replaces, parameters, name, scope, ...rest }: Draft): Promise<ToolSetting> {
  const builtIn = [SUB_AGENT.name, ...Object.values(MEMORY_TOOLS)];
  const taken = [...builtIn, ...settings.value.tools.map((tool) => tool.name)];
  const tool = {
    name: name.trim(),
    ...rest,
    parameters: readJson(parameters),
    scope: scope?.trim() || undefined,
  };
  if (tool.name !== replaces && taken.includes(tool.name))
    throw new Error(`A tool is named ${tool.name} already.`);
  buildTool(tool);
  await runCode(tool.code, undefined, AbortSignal.timeout(COMPILE_TIMEOUT_MS)).catch(({ message }) => {
    throw new Error(`The code cannot be used: ${message}`);
  });
  return tool;
}

function readJson(text: string): ToolSetting["parameters"] {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw new Error(`The parameters must be JSON: ${(error as Error).message}`);
  }
}

export function ToolEditor() {
  const [error, setError] = useState<string>();
  const { replaces, needsApproval } = draft.value;
  const bind = (key: "name" | "description" | "parameters" | "code" | "scope") => ({
    value: draft.value[key] ?? "",
    spellcheck: false,
    onInput: (event: { currentTarget: { value: string } }) => update({ [key]: event.currentTarget.value }),
  });

  function save(event: Event) {
    event.preventDefault();
    check(draft.value).then(finish, ({ message }) => setError(message));
  }

  return (
    <Dialog
      title={replaces ? `Edit ${replaces}` : "Add a tool"}
      isNarrow
      onClose={() => (isEditing.value = false)}
    >
      <form class="form" onSubmit={save}>
        <div class="fields">
          <Field label="Name">
            <input {...bind("name")} />
          </Field>
          <Field label="Label on its results">
            <input {...bind("scope")} placeholder="none" />
          </Field>
        </div>
        <Field label="Description">
          <input {...bind("description")} />
        </Field>
        <Field label="Parameters: a JSON Schema, or this shorthand">
          <textarea class="source" rows={6} {...bind("parameters")} />
        </Field>
        <Field label="Code: a function of the arguments">
          <textarea class="source" rows={7} {...bind("code")} />
        </Field>
        <Checkbox checked={needsApproval} onChange={(isNeeded) => update({ needsApproval: isNeeded })}>
          Ask me before each call
        </Checkbox>
        {error && (
          <p class="error" role="alert">
            {error}
          </p>
        )}
        <div class="row">
          <Button type="submit" class="primary">
            Save
          </Button>
          {replaces && (
            <Button icon={Trash2} onClick={() => finish()}>
              Delete
            </Button>
          )}
        </div>
      </form>
    </Dialog>
  );
}
