import { CircleAlert, X } from "lucide-preact";
import { type Problem, problem } from "../state/problem";
import { Button } from "./controls";

export function ProblemBanner() {
  if (!problem.value) return null;
  return (
    <div class="problem" role="alert">
      <CircleAlert size={18} />
      <div>
        <Explanation {...problem.value} />
        {problem.value.causes?.map((cause) => (
          <Explanation key={cause.title} {...cause} />
        ))}
      </div>
      <Button icon={X} label="Dismiss" onClick={() => (problem.value = undefined)} />
    </div>
  );
}

function Explanation({ title, advice, detail }: Problem) {
  return (
    <>
      <p>
        <strong>{title}.</strong> {advice}
      </p>
      {detail && <p class="detail">{detail.slice(0, 400)}</p>}
    </>
  );
}
