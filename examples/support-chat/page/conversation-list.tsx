import { useState } from "react";
import { openNewConversation } from "./address";
import { type Conversation, deleteConversation, renameConversation } from "./api";

interface ConversationListProps {
  conversations: Conversation[];
  openId: string;
  onChange(): void;
}

export function ConversationList({ conversations, openId, onChange }: ConversationListProps) {
  const [error, setError] = useState<Error>();

  function rename({ id, title }: Conversation): void {
    const newTitle = prompt("Rename the conversation", title)?.trim();
    if (!newTitle) return;
    setError(undefined);
    renameConversation(id, newTitle).then(onChange, setError);
  }

  function remove({ id, title }: Conversation): void {
    if (!confirm(`Delete "${title}"? This cannot be undone.`)) return;
    setError(undefined);
    deleteConversation(id).then(() => {
      if (id === openId) openNewConversation();
      onChange();
    }, setError);
  }

  return (
    <nav aria-label="Conversations">
      <button type="button" onClick={openNewConversation}>
        New conversation
      </button>
      {error && <p role="alert">{error.message}</p>}
      <ul>
        {conversations.map((conversation) => (
          <li key={conversation.id}>
            <a href={`#${conversation.id}`} aria-current={conversation.id === openId}>
              {conversation.title}
            </a>
            <button
              type="button"
              aria-label={`Rename ${conversation.title}`}
              onClick={() => rename(conversation)}
            >
              Rename
            </button>
            <button
              type="button"
              aria-label={`Delete ${conversation.title}`}
              onClick={() => remove(conversation)}
            >
              Delete
            </button>
          </li>
        ))}
      </ul>
    </nav>
  );
}
