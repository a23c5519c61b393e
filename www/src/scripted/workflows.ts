// What the scripted model says as a step of a template, and when it is asked for a draft.

import type { WorkflowDefinition } from "agentfold/workflow";
import { INSTRUCTIONS } from "../agent/workflows/instructions";

const FIRST_SLOGAN = "Our tea is a very good tea that you should try.";

const DRAFT: WorkflowDefinition = {
  version: 1,
  name: "Scripted draft",
  description:
    "The scripted model always drafts this. Connect a real model under Routing to get what you describe.",
  step: {
    type: "sequence",
    steps: [
      { type: "tool", name: "Look up", tool: "customer", args: { id: "{{input.id}}" } },
      { type: "value", name: "Summarise", value: "{{input.id}} has {{input.seats}} seats." },
    ],
  },
};

/** `undefined` unless the system prompt is one of theirs. */
export function playWorkflowStep(system: string, question: string): string | undefined {
  if (system.startsWith(INSTRUCTIONS.draft)) return JSON.stringify(DRAFT);
  switch (system) {
    case INSTRUCTIONS.classify:
      return JSON.stringify({ topic: /invoice|bill|pay|price|refund/i.test(question) ? "billing" : "other" });
    case INSTRUCTIONS.reply:
      return "Thank you for writing. This reply is scripted, and a real model would answer your question here.";
    case INSTRUCTIONS.write:
      return /Notes: \S/.test(question) ? "Time for tea." : FIRST_SLOGAN;
    case INSTRUCTIONS.review:
      return JSON.stringify(
        question === FIRST_SLOGAN ? { score: 4, notes: "Make it shorter." } : { score: 9, notes: "" },
      );
    case INSTRUCTIONS.french:
      return "L’heure du thé.";
    case INSTRUCTIONS.german:
      return "Zeit für Tee.";
    default:
      return undefined;
  }
}
