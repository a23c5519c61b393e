import type { ChatProviderCall } from "agentfold/page";
import { ChevronRight } from "lucide-preact";
import { Code } from "../controls";
import { formatValue } from "../format";
import { StateIcon } from "./call-state";

const STATES = {
  running: "running",
  waiting: "waiting",
  completed: "done",
  failed: "failed",
  interrupted: "open",
} as const;

export function ProviderCalls({ calls = [] }: { calls?: readonly ChatProviderCall[] }) {
  return calls.map(({ id, name, status, args }) => (
    <details key={id} class={`tool-card ${STATES[status]}`}>
      <summary>
        <StateIcon state={STATES[status]} />
        <code>{name}</code>
        <span class="ellipsis">{JSON.stringify(args)?.slice(0, 200)}</span>
        <span class="chip">provider</span>
        <ChevronRight size={15} class="chevron" />
      </summary>
      <div class="tool-body">
        {args !== undefined && <Code>{formatValue(args)}</Code>}
        <p class="hint">The provider runs this tool, and gives its result straight to the model.</p>
      </div>
    </details>
  ));
}
