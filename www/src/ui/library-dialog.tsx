import { Download, Pencil, Upload } from "lucide-preact";
import type { TargetedKeyboardEvent } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { conversationId, nodes } from "../state/chat";
import {
  deleteConversation,
  exportConversation,
  importConversation,
  openConversation,
} from "../state/library";
import { type Listing, listings, MAX_TITLE_LENGTH, rename } from "../state/listings";
import { problem } from "../state/problem";
import { DeleteButton } from "./confirm";
import { Button, Dialog, FileButton } from "./controls";

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function LibraryDialog({ onClose }: { onClose(): void }) {
  const onFile = (file: File) => importConversation(file).then(onClose);

  async function onExport() {
    await exportConversation();
    // The dialog would cover its banner.
    if (problem.value) onClose();
  }

  return (
    <Dialog title="Conversations" isNarrow onClose={onClose}>
      <div class="row">
        <Button icon={Download} disabled={nodes.value.length === 0} onClick={onExport}>
          Export this one
        </Button>
        <FileButton icon={Upload} accept=".json,application/json" onFile={onFile}>
          Import
        </FileButton>
      </div>
      <p class="hint">
        They are kept in this browser. Import takes any context's <code>toJSON()</code>, so you can inspect a
        run from production.
      </p>
      <ul class="listings">
        {listings.value.map((listing) => (
          <ListingRow key={listing.id} {...listing} onOpened={onClose} />
        ))}
      </ul>
    </Dialog>
  );
}

function ListingRow({ id, title, usedAt, onOpened }: Listing & { onOpened(): void }) {
  const [isRenaming, setIsRenaming] = useState(false);
  const renameButtonId = useId();

  function open() {
    openConversation(id);
    onOpened();
  }

  function finishRenaming(text: string) {
    rename(id, text);
    setIsRenaming(false);
  }

  return (
    <li>
      {isRenaming ? (
        <TitleField title={title} nextFocusId={renameButtonId} onLeave={finishRenaming} />
      ) : (
        <button type="button" aria-current={conversationId.value === id} onClick={open}>
          <span class="ellipsis">{title}</span>
          <small>{dates.format(usedAt)}</small>
        </button>
      )}
      <Button
        id={renameButtonId}
        icon={Pencil}
        label={`Rename ${title}`}
        onClick={() => setIsRenaming(true)}
      />
      <DeleteButton name={title} onDelete={() => deleteConversation(id)} />
    </li>
  );
}

interface TitleFieldProps {
  title: string;
  /** Where Enter and Escape move the focus. */
  nextFocusId: string;
  onLeave(text: string): void;
}

/** Leaving it keeps what was typed, unless Escape does so. */
function TitleField({ title, nextFocusId, onLeave }: TitleFieldProps) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);

  function onKeyDown(event: TargetedKeyboardEvent<HTMLInputElement>) {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    // Escape would close the dialog too, and Enter would press the button that gets the focus.
    event.preventDefault();
    if (event.key === "Escape") event.currentTarget.value = title;
    document.getElementById(nextFocusId)?.focus();
  }

  return (
    <input
      ref={field}
      aria-label="Title"
      defaultValue={title}
      maxLength={MAX_TITLE_LENGTH}
      onKeyDown={onKeyDown}
      onBlur={(event) => onLeave(event.currentTarget.value)}
    />
  );
}
