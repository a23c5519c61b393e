interface TextFormProps {
  label: string;
  text: string;
  onSave(text: string): void;
  onClose(): void;
}

/** Edits a title or a message in place. */
export function TextForm({ label, text, onSave, onClose }: TextFormProps) {
  function save(form: FormData) {
    const changed = String(form.get("text")).trim();
    if (changed && changed !== text) onSave(changed);
    onClose();
  }

  return (
    <form className="text-form" action={save}>
      {/* biome-ignore lint/a11y/noAutofocus: the form replaces the button that had the focus */}
      <input name="text" aria-label={label} defaultValue={text} autoFocus />
      <button type="submit">Save</button>
      <button type="button" onClick={onClose}>
        Cancel
      </button>
    </form>
  );
}
