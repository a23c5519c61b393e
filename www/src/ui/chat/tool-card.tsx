import type { Pending, ToolCall, ToolMessage } from "agentfold";
import { Check, ChevronRight, CircleX, Hand, LoaderCircle, Minus, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { approve, deny } from "../../state/actions";
import { isRunning, messages, pending } from "../../state/chat";
import { textOf } from "../../state/content";
import { Button, Code, Labels } from "../controls";
import { formatValue } from "../format";
import { Content } from "./content";

interface ToolCardProps {
  call: ToolCall;
  result?: ToolMessage;
  isCurrent?: boolean;
  isStreaming?: boolean;
  /** Rendered only once the card is open. */
  children?: ComponentChildren;
}

const STATES = {
  done: { Icon: Check, name: "Done" },
  failed: { Icon: CircleX, name: "Failed" },
  running: { Icon: LoaderCircle, name: "Running" },
  waiting: { Icon: Hand, name: "Waiting" },
  open: { Icon: Minus, name: "No result" },
};

export function ToolCard({ call, result, isCurrent, isStreaming, children }: ToolCardProps) {
  const [isOpen, setIsOpen] = useState(false);
  const state = stateOf(result, isCurrent || isStreaming);
  const { Icon, name } = STATES[state];
  const activity = state === "running" ? childActivity(call.id) : undefined;
  return (
    <details
      class={`tool-card ${state}`}
      open={isStreaming}
      onToggle={(event) => setIsOpen(event.currentTarget.open)}
    >
      <summary>
        <Icon size={15} class="state" role="img" aria-label={name} />
        <code>{call.name}</code>
        <span class="ellipsis">{result ? textOf(result).slice(0, 200) : activity}</span>
        <Labels scopes={result?.scopes} />
        <ChevronRight size={15} class="chevron" />
      </summary>
      {(isOpen || isStreaming) && (
        <div class="tool-body">
          <Code>{formatValue(call.args)}</Code>
          {result && <Content content={result.content} />}
          {children}
        </div>
      )}
    </details>
  );
}

/** What the sub-agent of a running call is doing. */
function childActivity(callId: string): string | undefined {
  const reply = messages.value.findLast(({ role }) => role === "assistant");
  const child = reply?.toolCalls.find(({ id }) => id === callId)?.child;
  const called = child?.toolCalls.at(-1);
  return called ? `Calling ${called.name}…` : child?.content;
}

function stateOf(result: ToolMessage | undefined, isCurrent: boolean | undefined): keyof typeof STATES {
  if (result) return result.isError ? "failed" : "done";
  if (isCurrent && isRunning.value) return "running";
  return isCurrent && pending.value.length > 0 ? "waiting" : "open";
}

export function Approval({ pending: { id, name, args, kind } }: { pending: Pending }) {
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
