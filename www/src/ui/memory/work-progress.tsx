import { type Progress, progress, stopWork } from "../../state/memory/work";
import { Button } from "../controls";

/** Each kind of work shows beside the button that started it. */
export function WorkProgress({ kind }: Pick<Progress, "kind">) {
  if (progress.value?.kind !== kind) return null;
  const { title, fraction } = progress.value;
  return (
    <div class="work">
      <span class="ellipsis hint">{title}</span>
      <progress aria-label={title} value={fraction} />
      <Button onClick={stopWork}>Stop {kind}</Button>
    </div>
  );
}
