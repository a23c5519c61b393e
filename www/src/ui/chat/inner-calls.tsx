import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { withOutcome } from "../../state/call-outcome";
import type { CallWithResult } from "../../state/scripts";
import { Button, Checkbox } from "../controls";
import { formatCount } from "../format";

/** A script can make 1,000 calls, so only its last few are in the page at first. */
const FIRST_COUNT = 6;
const PAGE_SIZE = 50;

interface InnerCallsProps {
  calls: CallWithResult[];
  children(call: CallWithResult): ComponentChildren;
}

export function InnerCalls({ calls, children: show }: InnerCallsProps) {
  const [shownCount, setShownCount] = useState(FIRST_COUNT);
  const [isOnlyFailed, setIsOnlyFailed] = useState(false);
  if (calls.length === 0) return null;
  const failed = withOutcome(calls, "failed");
  const listed = isOnlyFailed ? failed : calls;
  const hidden = Math.max(0, listed.length - shownCount);
  return (
    <>
      {calls.length > FIRST_COUNT && (
        <div class="row">
          <Button disabled={hidden === 0} onClick={() => setShownCount(shownCount + PAGE_SIZE)}>
            Show earlier calls ({formatCount(hidden)} more)
          </Button>
          {failed.length > 0 && (
            <Checkbox checked={isOnlyFailed} onChange={setIsOnlyFailed}>
              Only failed calls
            </Checkbox>
          )}
        </div>
      )}
      <ol class="inner-calls" aria-label="The script's calls">
        {listed.slice(hidden).map((inner) => (
          <li key={inner.call.id}>{show(inner)}</li>
        ))}
      </ol>
    </>
  );
}
