import type { Pending } from "agentfold";
import { fault } from "../../state/workflows/faults";
import { hasChangedSinceRun } from "../../state/workflows/progress";
import { continueRun, isRunning } from "../../state/workflows/run";
import { Button, onSingleClick } from "../controls";
import { formatCount, formatValue } from "../format";
import { elementOf } from "./focus";

/** Shows the first of a step's calls that wait, and answers that one or all of them. */
export function Approval({ stepId, pending }: { stepId: string; pending: Pending[] }) {
  const [first] = pending;
  if (!first) return null;

  const answering = (calls: Pending[], isApproved: boolean) =>
    onSingleClick(() => {
      // The buttons are about to go, and would take the focus with them.
      elementOf(stepId)?.focus({ preventScroll: true });
      continueRun(Object.fromEntries(calls.map(({ id }) => [id, isApproved])));
    });
  const canApprove = fault.value === undefined;

  return (
    <fieldset
      class="step-approval nodrag nopan nowheel"
      disabled={isRunning.value || hasChangedSinceRun.value}
    >
      <legend class="ellipsis">
        Run <code>{first.name}</code>?
      </legend>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <pre class="code" tabIndex={0}>
        {formatValue(first.args)}
      </pre>
      <div class="row">
        <Button class="primary" onClick={answering([first], true)} disabled={!canApprove}>
          Approve
        </Button>
        <Button onClick={answering([first], false)}>Deny</Button>
        {pending.length > 1 && (
          <Button
            label={`Approve all ${formatCount(pending.length)}`}
            onClick={answering(pending, true)}
            disabled={!canApprove}
          >
            All {formatCount(pending.length)}
          </Button>
        )}
      </div>
    </fieldset>
  );
}
