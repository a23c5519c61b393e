import { overallState } from "../../state/workflows/passes";
import type { Outcome, State } from "../../state/workflows/tasks";
import { formatCount } from "../format";

export const STATE_NAMES: Record<State, string> = {
  running: "Running",
  waiting: "Waiting",
  done: "Done",
  failed: "Failed",
  stopped: "Stopped",
};

/** For a step that ran several times, it says how many of them are in that state. */
export function StateBadge({ outcomes }: { outcomes: Outcome[] }) {
  const state = overallState(outcomes);
  if (!state) return null;
  const count = outcomes.filter((outcome) => outcome.state === state).length;
  const share = outcomes.length > 1 ? ` ${formatCount(count)}/${formatCount(outcomes.length)}` : "";
  return <span class={`chip progress ${state}`}>{STATE_NAMES[state] + share}</span>;
}
