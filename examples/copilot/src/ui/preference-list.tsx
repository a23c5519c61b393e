import type { MemoryDocument } from "agentfold/memory";
import { useCallback, useEffect, useState } from "react";
import { listAll, preferenceMemory } from "../memories";

export function usePreferenceList() {
  const [notes, setNotes] = useState<MemoryDocument[]>([]);
  const [error, setError] = useState<Error>();
  const refresh = useCallback(() => {
    preferenceMemory().then(listAll).then(setNotes, setError);
  }, []);

  useEffect(() => {
    refresh();
    // Another tab may have changed the list.
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [refresh]);

  function remove(id: string): void {
    setError(undefined);
    preferenceMemory()
      .then((memory) => memory.delete(id))
      .then(refresh, setError);
  }

  return { notes, error, refresh, remove };
}

export function PreferenceList({ notes, error, remove }: ReturnType<typeof usePreferenceList>) {
  return (
    <section aria-label="Remembered">
      <h2>Remembered</h2>
      {error && <p role="alert">{error.message}</p>}
      {notes.length === 0 && <p className="hint">Nothing yet. Start a message with “Remember that”.</p>}
      {notes.map(({ id, text }) => (
        <div key={id} className="item note">
          <span>{text}</span>
          <button type="button" aria-label={`Delete ${text}`} onClick={() => remove(id)}>
            Delete
          </button>
        </div>
      ))}
    </section>
  );
}
