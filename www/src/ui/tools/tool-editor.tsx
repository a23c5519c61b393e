import { Undo2 } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { LABELS_PLACEHOLDER } from "../../state/labels";
import type { ToolSetting } from "../../state/settings";
import { discardDraft, draftOf, hasDraft, keepDraft, type ToolDraft } from "../../state/tool-drafts";
import { deleteTool, saveTool, type ToolFault } from "../../state/tools";
import { askToConfirm, DeleteButton } from "../confirm";
import { Button, Checkbox, Dialog, Field } from "../controls";
import { CheckedField } from "../setting";
import { SandboxNotes } from "./sandbox-notes";

/** Without a tool, it adds one. */
export function ToolEditor({ tool, onClose }: { tool?: ToolSetting; onClose(): void }) {
  const form = useRef<HTMLFormElement>(null);
  const isSaving = useRef(false);
  const [fault, setFault] = useState<ToolFault>();
  // The field may be scrolled out of view.
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>("[aria-invalid]")?.focus(), [fault]);

  const draft = draftOf(tool);
  const update = (changes: Partial<ToolDraft>) => keepDraft({ ...draftOf(tool), ...changes });
  const faultAt = (field: ToolFault["field"]) => (fault?.field === field ? fault.message : undefined);
  const bind = (field: ToolFault["field"] | "scope") => ({
    value: draft[field] ?? "",
    spellcheck: false,
    onInput: (event: { currentTarget: { value: string } }) => update({ [field]: event.currentTarget.value }),
  });

  async function save(event: Event) {
    event.preventDefault();
    if (isSaving.current) return;
    isSaving.current = true;
    const found = await saveTool(draft);
    if (!found) return onClose();
    setFault(found);
    isSaving.current = false;
  }

  async function discard() {
    const question = { title: "Discard your changes?", consequence: "This cannot be undone." };
    if (!(await askToConfirm({ ...question, action: "Discard for good" }))) return;
    discardDraft(draft);
    onClose();
  }

  function remove() {
    deleteTool(draft);
    onClose();
  }

  return (
    <Dialog title={tool ? `Edit ${tool.name}` : "Add a tool"} isNarrow onClose={onClose}>
      <form ref={form} class="form" onSubmit={save}>
        <div class="fields">
          <CheckedField label="Name" fault={faultAt("name")}>
            {(validity) => <input {...validity} {...bind("name")} />}
          </CheckedField>
          <Field label="Label on its results">
            <input {...bind("scope")} placeholder={LABELS_PLACEHOLDER} />
          </Field>
        </div>
        <CheckedField label="Description" fault={faultAt("description")}>
          {(validity) => <input {...validity} {...bind("description")} />}
        </CheckedField>
        <CheckedField label="Parameters: a JSON Schema, or this shorthand" fault={faultAt("parameters")}>
          {(validity) => <textarea class="source" rows={6} {...validity} {...bind("parameters")} />}
        </CheckedField>
        <CheckedField label="Code: a function of the arguments" fault={faultAt("code")}>
          {(validity) => <textarea class="source" rows={7} {...validity} {...bind("code")} />}
        </CheckedField>
        <SandboxNotes />
        <Checkbox checked={draft.needsApproval} onChange={(needsApproval) => update({ needsApproval })}>
          Ask me before each call
        </Checkbox>
        <div class="row">
          <Button type="submit" class="primary">
            Save
          </Button>
          {tool && (
            <DeleteButton name={tool.name} consequence="Its code is lost." onDelete={remove}>
              Delete
            </DeleteButton>
          )}
          {hasDraft(tool) && (
            <Button icon={Undo2} onClick={discard}>
              Discard changes
            </Button>
          )}
        </div>
      </form>
    </Dialog>
  );
}
