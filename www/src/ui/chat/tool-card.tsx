import type { ToolCall, ToolMessage } from "agentfold";
import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { messages } from "../../state/chat";
import { textOf } from "../../state/content";
import { Code, Labels } from "../controls";
import { formatValue } from "../format";
import { StateIcon, stateOf } from "./call-state";
import { Content } from "./content";

export interface ToolCardProps {
  call: ToolCall;
  result?: ToolMessage;
  isCurrent?: boolean;
  isStreaming?: boolean;
  /** For the calls of a loop, which only their arguments tell apart. */
  hasArgsInSummary?: boolean;
  /** Rendered only once the card is open. */
  children?: ComponentChildren;
}

export function ToolCard({
  call,
  result,
  isCurrent,
  isStreaming,
  hasArgsInSummary,
  children,
}: ToolCardProps) {
  const [isOpen, setIsOpen] = useState(false);
  const state = stateOf(result, isCurrent || isStreaming);
  const activity = state === "running" ? childActivity(call.id) : undefined;
  return (
    <details
      class={`tool-card ${state}`}
      open={isStreaming}
      onToggle={(event) => setIsOpen(event.currentTarget.open)}
    >
      <summary>
        <StateIcon state={state} />
        <code>{call.name}</code>
        {hasArgsInSummary && <span class="ellipsis args">{JSON.stringify(call.args)?.slice(0, 200)}</span>}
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
