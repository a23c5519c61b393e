import { CircleAlert, X } from "lucide-preact";
import { problem } from "../state/problem";
import { Button } from "./controls";

export function ProblemBanner() {
  if (!problem.value) return null;
  const { title, advice, detail } = problem.value;
  return (
    <div class="problem" role="alert">
      <CircleAlert size={18} />
      <div>
        <p>
          <strong>{title}.</strong> {advice}
        </p>
        {detail && <p class="detail">{detail.slice(0, 400)}</p>}
      </div>
      <Button icon={X} label="Dismiss" onClick={() => (problem.value = undefined)} />
    </div>
  );
}
