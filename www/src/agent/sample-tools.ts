// The tools of a first visit. They are source text, as a user's own are, so they can be edited and copied as code.

import type { ToolSetting } from "../state/settings";

export const SUB_AGENT = {
  name: "analyst",
  description: "A sub-agent that works out figures. Give it the whole task.",
  system: "You work out figures with your tools, and answer in a sentence or two.",
  tools: ["calculator", "clock"],
};

const text = (description: string) => ({ type: "string", description, required: true });

export const SAMPLE_TOOLS: ToolSetting[] = [
  {
    // The local model knows this name and parameter from the examples in its chat template.
    name: "calculator",
    description: "Evaluates an arithmetic expression with + - * / % and parentheses.",
    parameters: { expression: { type: "string", required: true } },
    isOn: true,
    code: `({ expression }) => {
  // With no letters or quotes, a model's text can be nothing but arithmetic.
  if (/[^0-9 .+*/%()-]/.test(expression)) throw new Error("Use only numbers, + - * / % and parentheses");
  const result = new Function(\`"use strict"; return (\${expression});\`)();
  if (!Number.isFinite(result)) throw new Error(\`\${expression} has no value\`);
  return Number(result.toPrecision(15));
}`,
  },
  {
    name: "clock",
    description: "Gives the date and time in a time zone.",
    parameters: { timeZone: text("Such as Europe/Oslo") },
    isOn: true,
    code: `({ timeZone }) => {
  return new Date().toLocaleString("en-GB", { timeZone, dateStyle: "full", timeStyle: "short" });
}`,
  },
  {
    name: "customer",
    description: "Looks up a customer in synthetic sample data.",
    parameters: { id: text("Such as C-1042") },
    scope: "pii",
    isOn: true,
    code: `({ id }) => {
  return { id, email: \`\${id.toLowerCase()}@example.com\`, plan: "Team", seats: 12 };
}`,
  },
  {
    name: "send_email",
    description: "Stands in for sending an email.",
    parameters: { to: text("An address"), subject: text("One line"), body: text("Plain text") },
    needsApproval: true,
    isOn: true,
    code: `({ to }) => {
  return \`Accepted for \${to}. This sample tool sends nothing.\`;
}`,
  },
  {
    name: "fetch_url",
    description: "Gives the start of the text at a URL.",
    parameters: { url: text("Its server must allow CORS") },
    needsApproval: true,
    isOn: true,
    code: `async ({ url }) => {
  const response = await fetch(url);
  return \`\${response.status}\\n\${(await response.text()).slice(0, 4000)}\`;
}`,
  },
];
