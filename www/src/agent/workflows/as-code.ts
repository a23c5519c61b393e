// Writes a workflow as a program for Node.

import type { Settings } from "../../state/settings";
import { type DraftDefinition, namesIn } from "../../state/workflows/tree";
import { modelsAsCode, toolsAsCode } from "../as-code";
import { agentOptionsOf } from "./build";

const IMPORTS = `// Save as workflow.mjs, install agentfold, and run: node workflow.mjs
import { createInterface } from "node:readline/promises";
import { ModelRegistry, tool } from "agentfold";
import { fromDefinition } from "agentfold/workflow";`;

const MAIN = `let result = await workflow.run(input).result;
while (result.status === "paused") {
  const decisions = {};
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  for (const { id, name, args } of result.pending) {
    const answer = await terminal.question(\`Run \${name} \${JSON.stringify(args)}? (y/n) \`);
    decisions[id] = answer.trim().toLowerCase().startsWith("y");
  }
  terminal.close();
  result = await workflow.resume(result.context, { decisions }).result;
}
console.log(result.status === "completed" ? result.output : result.status);
`;

/** It has only the models and the tools that the definition names. */
export function workflowAsCode(definition: DraftDefinition, input: unknown, settings: Settings): string {
  const named = namesIn(definition, ["model", "tool", "tools"]);
  const models = settings.models.filter(({ id }) => named.includes(id));
  const tools = settings.tools.filter(({ name }) => named.includes(name));
  return [
    IMPORTS,
    modelsAsCode(settings, models),
    toolsAsCode({ ...settings, tools }),
    `const definition = ${JSON.stringify(definition, null, 2)};`,
    `const agentOptions = ${JSON.stringify(agentOptionsOf(settings))};
const workflow = fromDefinition(definition, { models, tools, agentOptions });
const input = ${JSON.stringify(input, null, 2)};`,
    MAIN,
  ].join("\n\n");
}
