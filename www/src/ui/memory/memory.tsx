import { useState } from "preact/hooks";
import { isNote } from "../../state/memory/documents";
import { AddFiles, addWithLabels } from "./add-files";
import { AgentAccess } from "./agent-access";
import { DocumentList } from "./document-list";
import { EmbeddingModel } from "./embedding-model";
import { Search } from "./search";
import { useDocuments } from "./use-documents";

export function Memory() {
  const { documents, unembedded = 0, failure } = useDocuments();
  const [isDragging, setIsDragging] = useState(false);
  const isEmpty = documents?.length === 0;

  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setIsDragging(true);
  }

  function onDrop(event: DragEvent) {
    setIsDragging(false);
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    addWithLabels(files);
  }

  // The whole view takes a drop, since the browser would leave the page for a file that just misses the box.
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has the button that chooses files
    <div
      class="scroller form memory"
      onDragOver={onDragOver}
      onDragLeave={() => setIsDragging(false)}
      onDrop={onDrop}
    >
      <AddFiles isDragging={isDragging} />
      {failure && (
        <p class="error" role="alert">
          The memory could not be opened. {failure}
        </p>
      )}
      {documents && (
        <>
          {!isEmpty && <Search documents={documents} />}
          <DocumentList title="Files" documents={documents.filter((it) => !isNote(it))}>
            None yet. Add one, and ask about it in the chat.
          </DocumentList>
          <DocumentList title="Notes" documents={documents.filter(isNote)}>
            None yet. Switch on <code>memory_remember</code> below, and say “Remember that …” in the chat.
          </DocumentList>
        </>
      )}
      <AgentAccess documents={documents ?? []} />
      <EmbeddingModel hasDocuments={Boolean(documents?.length)} unembedded={unembedded} />
    </div>
  );
}
