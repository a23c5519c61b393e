import type { Pending } from "agentfold";
import { hasChangedSinceRun } from "../../state/workflows/progress";
import { continueRun, isRunning } from "../../state/workflows/run";
import { Button } from "../controls";
import { formatCount, formatValue } from "../format";
import { focusSelected } from "./focus";

/** Shows the first of a step's calls that wait, and answers that one or all of them. */
export function Approval({ pending }: { pending: Pending[] }) {
  const [first] = pending;
  if (!first) return null;

  function answer({ detail: clickCount }: MouseEvent, calls: Pending[], isApproved: boolean) {
    // The next call may have appeared under the second half of a double-click.
    if (clickCount > 1) return;
    continueRun(Object.fromEntries(calls.map(({ id }) => [id, isApproved])));
    if (clickCount === 0) focusSelected();
  }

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
        <Button class="primary" onClick={(event) => answer(event, [first], true)}>
          Approve
        </Button>
        <Button onClick={(event) => answer(event, [first], false)}>Deny</Button>
        {pending.length > 1 && (
          <Button
            label={`Approve all ${formatCount(pending.length)}`}
            onClick={(event) => answer(event, pending, true)}
          >
            All {formatCount(pending.length)}
          </Button>
        )}
      </div>
    </fieldset>
  );
}
