import { type ConversationPage, conversations } from "agentfold/stores";
import { useCallback, useEffect, useState } from "react";
import { store } from "../store";
import { TextForm } from "./text-form";

type Conversation = ConversationPage["conversations"][number];

const saved = conversations(store);

function openNew(): void {
  location.hash = crypto.randomUUID();
}

/** The 50 newest conversations. `list` also returns a cursor, with which you can load more. */
export function useChatList() {
  const [items, setItems] = useState<Conversation[]>([]);
  const [error, setError] = useState<Error>();
  const refresh = useCallback(() => {
    saved.list().then((page) => setItems(page.conversations), setError);
  }, []);

  useEffect(() => {
    refresh();
    // Another tab may have changed the list.
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [refresh]);

  function afterChange(change: Promise<unknown>): void {
    setError(undefined);
    change.then(refresh, setError);
  }

  return { items, error, refresh, afterChange };
}

export function ChatList({
  items,
  error,
  afterChange,
  openId,
}: ReturnType<typeof useChatList> & { openId: string }) {
  const [renamingId, setRenamingId] = useState<string>();

  function remove({ id, title }: Conversation): void {
    if (!confirm(`Delete "${title}" for good?`)) return;
    afterChange(saved.delete(id));
    if (id === openId) openNew();
  }

  return (
    <nav className="chat-list" aria-label="Conversations">
      <button type="button" onClick={openNew}>
        New conversation
      </button>
      {error && <p role="alert">{error.message}</p>}
      {items.map((item) =>
        item.id === renamingId ? (
          <TextForm
            key={item.id}
            label="Title"
            text={item.title}
            onSave={(title) => afterChange(saved.rename(item.id, title))}
            onClose={() => setRenamingId(undefined)}
          />
        ) : (
          <div key={item.id} className="item">
            <a href={`#${item.id}`} aria-current={item.id === openId}>
              {item.title}
            </a>
            <button type="button" aria-label={`Rename ${item.title}`} onClick={() => setRenamingId(item.id)}>
              Rename
            </button>
            <button type="button" aria-label={`Delete ${item.title}`} onClick={() => remove(item)}>
              Delete
            </button>
          </div>
        ),
      )}
    </nav>
  );
}
