import type { LucideIcon } from "lucide-preact";

interface ChoiceProps {
  icon: LucideIcon;
  title: string;
  purpose: string;
  /** In a dialog, it then has the focus. */
  isFirst?: boolean;
  onChoose(): void;
}

export function Choice({ icon: Icon, title, purpose, isFirst, onChoose }: ChoiceProps) {
  return (
    // It may have appeared under the second half of the double-click that opened its dialog.
    <button
      type="button"
      class="choice"
      autofocus={isFirst}
      onClick={({ detail }) => detail <= 1 && onChoose()}
    >
      <Icon size={18} />
      <strong>{title}</strong> <small>{purpose}</small>
    </button>
  );
}
