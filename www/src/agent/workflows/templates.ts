// Workflows to start from. They use the sample tools, and run on the scripted model as on a real one.

import type { StepDefinition, WorkflowDefinition } from "agentfold/workflow";
import { INSTRUCTIONS } from "./instructions";

interface Template {
  definition: WorkflowDefinition;
  input: object;
}

const sequence = (...steps: StepDefinition[]): StepDefinition => ({ type: "sequence", steps });

/** `model` is the chain that their agents get. */
export function templatesFor(model: string[]): Template[] {
  return [triage(model), quotes(), slogan(model)];
}

function triage(model: string[]): Template {
  const classify: StepDefinition = {
    type: "agent",
    name: "Classify",
    model,
    system: INSTRUCTIONS.classify,
    prompt: "{{input.message}}",
    output: objectOf({ topic: { type: "string", enum: ["billing", "other"] } }),
    saveAs: "triage",
  };
  const reply = { type: "agent", model, system: INSTRUCTIONS.reply } as const;
  const billing = sequence(
    { type: "tool", name: "Look up", tool: "customer", args: { id: "{{input.id}}" }, saveAs: "customer" },
    {
      ...reply,
      name: "Write reply",
      prompt: "Plan: {{input.customer.plan}}\n{{input.message}}",
      saveAs: "reply",
    },
    {
      type: "tool",
      name: "Send reply",
      tool: "send_email",
      args: { to: "{{input.customer.email}}", subject: "Your invoice", body: "{{input.reply}}" },
    },
  );
  const route: StepDefinition = {
    type: "branch",
    name: "Route",
    cases: [{ when: { left: "{{input.triage.topic}}", op: "equals", right: "billing" }, step: billing }],
    otherwise: { ...reply, name: "Answer", prompt: "{{input.message}}" },
  };
  const description = "Classifies a message, looks the customer up, and asks before it sends a reply.";
  return {
    definition: { version: 1, name: "Answer a ticket", description, step: sequence(classify, route) },
    input: { id: "C-1042", message: "Why is my invoice higher this month?" },
  };
}

function quotes(): Template {
  const quote = sequence(
    {
      type: "tool",
      name: "Price",
      tool: "calculator",
      args: { expression: "{{input.seats}} * 288" },
      saveAs: "total",
    },
    {
      type: "tool",
      name: "Send quote",
      tool: "send_email",
      args: {
        to: "{{input.email}}",
        subject: "Your quote",
        body: "{{input.seats}} seats cost €{{input.total}} a year.",
      },
    },
  );
  const step: StepDefinition = {
    type: "map",
    name: "Each team",
    items: "{{input.teams}}",
    onError: "collect",
    step: quote,
  };
  const description = "Works through a list, with an approval for each email.";
  const teams = [12, 3, 40].map((seats, index) => ({ email: `team-${index + 1}@example.com`, seats }));
  return { definition: { version: 1, name: "Send quotes", description, step }, input: { teams } };
}

function slogan(model: string[]): Template {
  const agent = (name: string, system: string, prompt: string) =>
    ({ type: "agent", name, model, system, prompt }) as const;
  const round = sequence(
    {
      ...agent("Write", INSTRUCTIONS.write, "Product: {{input.product}}\nNotes: {{input.review.notes?}}"),
      saveAs: "slogan",
    },
    {
      ...agent("Review", INSTRUCTIONS.review, "{{input.slogan}}"),
      output: objectOf({ score: { type: "number" }, notes: { type: "string" } }),
      saveAs: "review",
    },
  );
  const step = sequence(
    {
      type: "loop",
      name: "Improve",
      until: { left: "{{output.review.score}}", op: "atLeast", right: 8 },
      maxRounds: 3,
      step: round,
    },
    {
      type: "parallel",
      name: "Translate",
      steps: {
        french: agent("French", INSTRUCTIONS.french, "{{input.slogan}}"),
        german: agent("German", INSTRUCTIONS.german, "{{input.slogan}}"),
      },
    },
  );
  const description = "Repeats a draft until it scores well, and then translates it twice at once.";
  return {
    definition: { version: 1, name: "Polish a slogan", description, step },
    input: { product: "Tea" },
  };
}

function objectOf(properties: object) {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}
