import type { MemoryDocument } from "agentfold/memory";
import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { deleteDocument } from "../../state/memory/documents";
import { DeleteButton } from "../confirm";
import { Button, Code, Labels } from "../controls";
import { formatCount } from "../format";

const PAGE_SIZE = 10;
/** In characters. A note has no title, so its start stands for it. */
const NOTE_NAME_LENGTH = 80;
/** In characters. A text of several megabytes takes seconds to lay out, so the rest waits to be asked for. */
const FIRST_SHOWN = 100_000;

const byName = new Intl.Collator(undefined, { numeric: true });
const nameOf = ({ title, text }: MemoryDocument) => title ?? text.slice(0, NOTE_NAME_LENGTH);

interface DocumentListProps {
  title: string;
  documents: MemoryDocument[];
  /** Shown if there are no documents. */
  children: ComponentChildren;
}

export function DocumentList({ title, documents, children }: DocumentListProps) {
  const heading = useRef<HTMLHeadingElement>(null);
  const [wantedPage, setPage] = useState(0);
  const lastPage = Math.max(0, Math.ceil(documents.length / PAGE_SIZE) - 1);
  const page = Math.min(wantedPage, lastPage);
  const sorted = documents.toSorted((first, second) => byName.compare(nameOf(first), nameOf(second)));
  const start = page * PAGE_SIZE;
  const shown = sorted.slice(start, start + PAGE_SIZE);

  function remove(document: MemoryDocument) {
    // The button that has the focus is about to go.
    heading.current?.focus();
    deleteDocument(document);
  }

  function turnTo(next: number) {
    // At either end, the button that has the focus is about to be disabled.
    if (next === 0 || next === lastPage) heading.current?.focus();
    setPage(next);
  }

  return (
    <>
      <h2 ref={heading} tabIndex={-1}>
        {title} {documents.length > 0 && <span class="chip">{formatCount(documents.length)}</span>}
      </h2>
      {documents.length === 0 ? (
        <p class="hint">{children}</p>
      ) : (
        <ul class="card documents" aria-label={title}>
          {shown.map((document) => (
            <DocumentRow key={document.id} document={document} onDelete={() => remove(document)} />
          ))}
        </ul>
      )}
      {lastPage > 0 && (
        <div class="row pager">
          <span class="hint">
            {start + 1} to {start + shown.length} of {formatCount(documents.length)}
          </span>
          <Button disabled={page === 0} onClick={() => turnTo(page - 1)}>
            Previous <span class="visually-hidden">{title.toLowerCase()}</span>
          </Button>
          <Button disabled={page === lastPage} onClick={() => turnTo(page + 1)}>
            Next <span class="visually-hidden">{title.toLowerCase()}</span>
          </Button>
        </div>
      )}
    </>
  );
}

function DocumentRow({ document, onDelete }: { document: MemoryDocument; onDelete(): void }) {
  const [isOpen, setIsOpen] = useState(false);
  const name = nameOf(document);
  return (
    <li>
      <button type="button" class="opener" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
        <ChevronRight size={15} />
        <span class="ellipsis">{name}</span>
        <Labels scopes={document.scopes} />
      </button>
      <DeleteButton name={name} onDelete={onDelete} />
      {isOpen && <WholeText text={document.text} />}
    </li>
  );
}

function WholeText({ text }: { text: string }) {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <div class="whole-text">
      <Code>{showsAll ? text : text.slice(0, FIRST_SHOWN)}</Code>
      {text.length > FIRST_SHOWN && (
        <Button onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show only the start" : `Show all ${formatCount(text.length)} characters`}
        </Button>
      )}
    </div>
  );
}
