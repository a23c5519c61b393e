import { Download, Upload } from "lucide-preact";
import { conversationId, nodes } from "../state/chat";
import {
  deleteConversation,
  exportConversation,
  importConversation,
  openConversation,
} from "../state/library";
import { type Listing, listings } from "../state/listings";
import { DeleteButton } from "./confirm";
import { Button, Dialog, FileButton } from "./controls";

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function LibraryDialog({ onClose }: { onClose(): void }) {
  const onFile = (file: File) => importConversation(file).then(onClose);
  return (
    <Dialog title="Conversations" isNarrow onClose={onClose}>
      <div class="row">
        <Button icon={Download} disabled={nodes.value.length === 0} onClick={exportConversation}>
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
          <Entry key={listing.id} {...listing} onOpened={onClose} />
        ))}
      </ul>
    </Dialog>
  );
}

function Entry({ id, title, usedAt, onOpened }: Listing & { onOpened(): void }) {
  function open() {
    openConversation(id);
    onOpened();
  }

  return (
    <li>
      <button type="button" aria-current={conversationId.value === id} onClick={open}>
        <span class="ellipsis">{title}</span>
        <small>{dates.format(usedAt)}</small>
      </button>
      <DeleteButton name={title} onDelete={() => deleteConversation(id)} />
    </li>
  );
}
