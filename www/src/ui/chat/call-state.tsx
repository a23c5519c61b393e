import type { ToolMessage } from "agentfold";
import { Ban, Check, CircleQuestionMark, CircleX, Hand, LoaderCircle, Minus } from "lucide-preact";
import { outcomeOfResult } from "../../state/call-outcome";
import { isRunning, pending } from "../../state/chat";

const STATES = {
  done: { Icon: Check, name: "Done" },
  failed: { Icon: CircleX, name: "Failed" },
  denied: { Icon: Ban, name: "Denied" },
  skipped: { Icon: Minus, name: "Not run" },
  unknown: { Icon: CircleQuestionMark, name: "Outcome unknown" },
  running: { Icon: LoaderCircle, name: "Running" },
  waiting: { Icon: Hand, name: "Waiting" },
  open: { Icon: Minus, name: "No result" },
};

type CallState = keyof typeof STATES;

export function stateOf(result: ToolMessage | undefined, isCurrent: boolean | undefined): CallState {
  if (result) return outcomeOfResult(result);
  if (isCurrent && isRunning.value) return "running";
  return isCurrent && pending.value.length > 0 ? "waiting" : "open";
}

export function StateIcon({ state }: { state: CallState }) {
  const { Icon, name } = STATES[state];
  return <Icon size={15} class="state" role="img" aria-label={name} />;
}
