import type { ToolMessage } from "agentfold";
import { Check, CircleX, Hand, LoaderCircle, Minus } from "lucide-preact";
import { isRunning, pending } from "../../state/chat";

const STATES = {
  done: { Icon: Check, name: "Done" },
  failed: { Icon: CircleX, name: "Failed" },
  running: { Icon: LoaderCircle, name: "Running" },
  waiting: { Icon: Hand, name: "Waiting" },
  open: { Icon: Minus, name: "No result" },
};

type CallState = keyof typeof STATES;

export function stateOf(result: ToolMessage | undefined, isCurrent: boolean | undefined): CallState {
  if (result) return result.isError ? "failed" : "done";
  if (isCurrent && isRunning.value) return "running";
  return isCurrent && pending.value.length > 0 ? "waiting" : "open";
}

export function StateIcon({ state }: { state: CallState }) {
  const { Icon, name } = STATES[state];
  return <Icon size={15} class="state" role="img" aria-label={name} />;
}
