import { overallState } from "../../state/workflows/passes";
import type { State, StepOutcome } from "../../state/workflows/tasks";
import { formatCount } from "../format";

export const STATE_NAMES: Record<State, string> = {
  running: "Running",
  waiting: "Waiting",
  done: "Done",
  failed: "Failed",
  denied: "Denied",
  stopped: "Stopped",
};

export function StateBadge({ outcomes }: { outcomes: StepOutcome[] }) {
  const state = overallState(outcomes);
  return state ? <span class={`chip progress ${state}`}>{describe(state, outcomes)}</span> : null;
}

/** For a step that ran several times, it says how many of them are in that state. */
function describe(state: State, outcomes: StepOutcome[]): string {
  const countOf = (wanted: State) =>
    formatCount(outcomes.filter((outcome) => outcome.state === wanted).length);
  if (outcomes.length > 1) {
    // How many there will be is not known yet.
    if (state === "running") return `${countOf("done")} done…`;
    return `${STATE_NAMES[state]} ${countOf(state)}/${formatCount(outcomes.length)}`;
  }
  return state === "done" && outcomes[0]?.note ? "Incomplete" : STATE_NAMES[state];
}
