import type { Pending } from "agentfold";
import { Check, Hand, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { approve, deny } from "../../state/actions";
import { isRunning, pending } from "../../state/chat";
import { missingTools } from "../../state/missing-tools";
import { settings } from "../../state/settings";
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

function Approval({ pending: call }: { pending: Pending }) {
  const { id, name, args, kind } = call;
  const [reason, setReason] = useState("");
  const obstacle = obstacleTo(call);
  return (
    <fieldset class="approval" disabled={isRunning.value}>
      <legend>
        <Hand size={15} /> <code>{name}</code>{" "}
        {kind === "approval" ? "needs your approval" : "waits for a result from its program"}
      </legend>
      <Code>{formatValue(args)}</Code>
      {obstacle && <p>{obstacle}</p>}
      <div class="row">
        {kind === "approval" && (
          <Button class="primary" icon={Check} disabled={Boolean(obstacle)} onClick={() => approve(id)}>
            Approve
          </Button>
        )}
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
    </fieldset>
  );
}

/** Why the call cannot go ahead, if it cannot. */
function obstacleTo({ id, kind }: Pending): string | undefined {
  if (kind === "result") {
    return "That program's tool is missing here. You can only deny the call.";
  }
  const own = missingTools.value.get(id);
  if (own) {
    const remedy = own.isDueToCodeMode
      ? `switch code mode ${settings.value.isCodeMode ? "off" : "on"}`
      : "add the tool or switch it on";
    return `The tool ${own.name} is missing. Deny the call, or ${remedy} under Tools.`;
  }
  const [other] = missingTools.value.values();
  return other && `First deny the call that needs the missing tool ${other.name}.`;
}
