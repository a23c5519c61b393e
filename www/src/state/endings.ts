// Why a reply or a run ended short of a whole answer.

import { computed } from "@preact/signals";
import type { AgentContext, ContextNode, FinishReason, RunEnding } from "agentfold";
import { context, nodes } from "./chat";

interface Ending {
  /** For the tree and the timeline. */
  mark: string;
  /** For the chat. */
  note: string;
}

export const STOPPED_REPLY: Ending = {
  mark: "stopped",
  note: "You stopped the run. This is the reply so far.",
};

export const REPLY_ENDINGS: Partial<Record<FinishReason, Ending>> = {
  length: { mark: "cut off", note: "This reply was cut off at the model's limit of output tokens." },
  content_filter: { mark: "filtered", note: "The provider's content filter ended this reply." },
  refusal: { mark: "refused", note: "The model refused to answer." },
  other: { mark: "may be cut off", note: "This reply ended for an unusual reason, so it may be incomplete." },
};

export const RUN_ENDINGS: Partial<Record<RunEnding["status"], Ending>> = {
  aborted: { mark: "stopped", note: "You stopped the run." },
  interrupted: { mark: "interrupted", note: "This run did not reach its end." },
  max_steps: { mark: "out of steps", note: "The run reached its limit of steps." },
  budget_exceeded: { mark: "out of budget", note: "The run reached its budget." },
};

/** The part that is read here of a record of docs/reference/format.md. */
interface StoredRecord {
  id: string;
  parent: string;
  lane?: string;
  turn?: { finishReason: FinishReason; partial?: boolean; unfinished?: boolean };
}

/** A node says only how its run ended, and a run can go on after a reply that was cut. The records say more. */
const replyEndings = computed(() => findReplyEndings(context.value, nodes.value));

export function endingOf(node: ContextNode): Ending | undefined {
  const ofRun = node.ending && node.child === undefined ? RUN_ENDINGS[node.ending.status] : undefined;
  return replyEndings.value.get(node.id) ?? ofRun;
}

function findReplyEndings(whole: AgentContext | undefined, all: ContextNode[]): Map<string, Ending> {
  const { records } = (whole?.toJSON() ?? { records: [] }) as { records: StoredRecord[] };
  const byId = new Map(records.map((record) => [record.id, record]));
  const endings = new Map<string, Ending>();
  for (const { id, model } of all) {
    if (model === undefined) continue;
    // A step has the id of its last record, and its reply is the nearest one before that in the same lane.
    const last = byId.get(id);
    let reply = last;
    while (reply && !(reply.turn && reply.lane === last?.lane)) reply = byId.get(reply.parent);
    const ending = endingOfTurn(reply?.turn);
    if (ending) endings.set(id, ending);
  }
  return endings;
}

function endingOfTurn(turn: StoredRecord["turn"]): Ending | undefined {
  // An unfinished turn asked to be called again, and the next one goes on with it.
  if (!turn || turn.unfinished) return undefined;
  return turn.partial ? STOPPED_REPLY : REPLY_ENDINGS[turn.finishReason];
}
