import { signal } from "@preact/signals";
import { Check, CircleX, Upload } from "lucide-preact";
import { LABELS_PLACEHOLDER, parseLabels } from "../../state/labels";
import { addFiles, type FileOutcome, outcomes } from "../../state/memory/adding";
import { MAX_FILE_MB } from "../../state/memory/read-text";
import { Field, FileButton } from "../controls";
import { WorkProgress } from "./work-progress";

const WORDING: Record<FileOutcome["result"], string> = {
  added: "was added.",
  replaced: "replaced the file of that name.",
  refused: "was refused.",
  failed: "could not be added.",
};
/** Above this, the files that were simply added are only counted, so that the others stand out. */
const MOST_NAMED = 3;

/** It outlasts the view, so that a look at another view does not leave the next files unlabelled. */
const labels = signal("");

export function addWithLabels(files: File[]): void {
  addFiles(files, parseLabels(labels.value));
}

export function AddFiles({ isDragging }: { isDragging: boolean }) {
  return (
    <>
      <h2>Memory</h2>
      <div class={`drop-zone ${isDragging ? "dragging" : ""}`}>
        <p class="hint">
          Drop text or Markdown files here, in UTF-8 and of up to {MAX_FILE_MB} MB. They are kept in this
          browser.
        </p>
        <Field label="Labels for the files that you add">
          <input
            placeholder={LABELS_PLACEHOLDER}
            spellcheck={false}
            value={labels}
            onInput={(event) => (labels.value = event.currentTarget.value)}
          />
        </Field>
        <FileButton class="primary" icon={Upload} onFiles={addWithLabels}>
          Add files
        </FileButton>
      </div>
      <WorkProgress kind="adding" />
      <Outcomes />
    </>
  );
}

function Outcomes() {
  const plain = outcomes.value.filter(({ result, remark }) => result === "added" && !remark);
  const isCounted = plain.length > MOST_NAMED;
  const named = outcomes.value.filter((outcome) => !(isCounted && plain.includes(outcome)));
  return (
    <div class="outcomes" role="status" aria-label="Added files">
      {isCounted && (
        <p>
          <Check size={15} /> {plain.length} files were added.
        </p>
      )}
      {named.map(({ name, result, remark }, index) => {
        const isStored = result === "added" || result === "replaced";
        return (
          <p key={index} class={isStored ? "" : "error"}>
            {isStored ? <Check size={15} /> : <CircleX size={15} />}
            <span>
              <strong>{name}</strong> {WORDING[result]} {remark}
            </span>
          </p>
        );
      })}
    </div>
  );
}
