import { Agent } from "agentfold";
import { branch, sequence } from "agentfold/workflow";

const TEAMS = ["billing", "technical"];

/** A classifier picks a team, whose specialist then gets the customer's own words. */
function supportDesk(model) {
  const classifier = new Agent({
    model,
    system: "Pick the team for a customer's message: billing for payments and invoices, else technical.",
    output: {
      type: "object",
      properties: { team: { type: "string", enum: TEAMS } },
      required: ["team"],
    },
  });
  const billing = new Agent({
    model,
    system: "You are a billing specialist. Refunds take five working days. Answer briefly.",
  });
  const technical = new Agent({
    model,
    system: "You are a technical specialist. Give the likeliest fix as numbered steps.",
  });

  const chooseTeam = sequence(classifier, ({ team }) => team);
  return branch(chooseTeam, { billing, technical });
}

/** Prints who takes the question, and gives that specialist's reply. */
export async function answer(model, question) {
  const run = supportDesk(model).run(question);

  for await (const { type, name, event } of run) {
    // A step of a branch goes by its key.
    const isSpecialist = type === "child" && TEAMS.includes(name);
    if (isSpecialist && event.type === "step_start") console.log(`Handed over to: ${name}`);
  }

  const { status, text } = await run.result;
  if (status !== "completed") throw new Error(`The run stopped without an answer: ${status}.`);
  return text;
}
