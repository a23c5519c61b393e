import type { LucideIcon } from "lucide-preact";
import { onSingleClick } from "../controls";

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
    <button type="button" class="choice" autofocus={isFirst} onClick={onSingleClick(onChoose)}>
      <Icon size={18} />
      <strong>{title}</strong> <small>{purpose}</small>
    </button>
  );
}
