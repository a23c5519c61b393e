import type { Pending } from "agentfold";
import { Check, Hand, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { approve, deny } from "../../state/actions";
import { isRunning, pending } from "../../state/chat";
import { Button, Code } from "../controls";
import { formatCount, formatValue } from "../format";

/** A script can ask for 1,000 approvals at once. */
const PAGE_SIZE = 5;

export function Approvals() {
  const [shownCount, setShownCount] = useState(PAGE_SIZE);
  const hidden = pending.value.length - shownCount;
  return (
    <>
      {pending.value.slice(0, shownCount).map((call) => (
        <Approval key={call.id} pending={call} />
      ))}
      {hidden > 0 && (
        <Button onClick={() => setShownCount(shownCount + PAGE_SIZE)}>
          Show more waiting calls ({formatCount(hidden)} more)
        </Button>
      )}
    </>
  );
}

function Approval({ pending: { id, name, args, kind } }: { pending: Pending }) {
  const [reason, setReason] = useState("");
  return (
    <fieldset class="approval" disabled={isRunning.value}>
      <legend>
        <Hand size={15} /> <code>{name}</code>{" "}
        {kind === "approval" ? "needs your approval" : "waits for a result from its program"}
      </legend>
      <Code>{formatValue(args)}</Code>
      {kind === "approval" && (
        <div class="row">
          <Button class="primary" icon={Check} onClick={() => approve(id)}>
            Approve
          </Button>
          <Button icon={X} onClick={() => deny(id, reason)}>
            Deny
          </Button>
          <input
            aria-label="Reason for denying"
            placeholder="Reason for denying"
            value={reason}
            onInput={(event) => setReason(event.currentTarget.value)}
          />
        </div>
      )}
    </fieldset>
  );
}
