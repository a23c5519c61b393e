import { Agent } from "agentfold";
import { loop, parallel, sequence } from "agentfold/workflow";

/** Each round takes the brief, with the last draft and its review if there is one, and gives the same. */
function draftAndReview(model) {
  const writer = new Agent({
    model,
    system:
      "Write what the brief asks for. Given a draft and feedback, improve it. Reply with the text only.",
  });
  const reviewer = new Agent({
    model,
    system: "Approve the draft if it meets the brief. Give one sentence of feedback.",
    output: {
      type: "object",
      properties: { approved: { type: "boolean" }, feedback: { type: "string" } },
      required: ["approved", "feedback"],
    },
  });

  // A step sees only its input, so `parallel` carries what is needed later past each agent.
  const round = sequence(
    parallel({ brief: ({ brief }) => brief, draft: writer }),
    parallel({ work: (work) => work, review: reviewer }),
    ({ work, review }) => ({ ...work, ...review }),
  );
  return loop(round, { until: ({ approved }) => approved, maxRounds: 3 });
}

/** Prints each review, and gives the last `{ draft, approved }`. */
export async function write(model, brief) {
  const run = draftAndReview(model).run({ brief });

  for await (const { type, name, event } of run) {
    const isReview = type === "child" && name === "review" && event.type === "done";
    if (isReview && event.result.output) console.log(`Review: ${event.result.output.feedback}`);
  }

  const { status, output } = await run.result;
  if (status !== "completed") throw new Error(`The run stopped without a draft: ${status}.`);
  return output;
}
