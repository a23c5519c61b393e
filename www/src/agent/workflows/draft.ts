// Has the connected model write a workflow from a description.

import { Agent, AgentContext, AgentError, ToolRegistry } from "agentfold";
import { workflowSchema } from "agentfold/workflow";
import type { Settings } from "../../state/settings";
import type { DraftDefinition } from "../../state/workflows/tree";
import { buildRegistry, buildTools, routingOptions } from "../build";
import { buildWorkflow } from "./build";
import { INSTRUCTIONS } from "./instructions";

const MOST_CORRECTIONS = 2;

/** `undefined` after an abort. A draft that stays wrong is given all the same, since the editor marks its fault. */
export async function draftWorkflow(
  wish: string,
  settings: Settings,
  signal: AbortSignal,
): Promise<DraftDefinition | undefined> {
  const models = buildRegistry(settings);
  const agent = new Agent({
    models,
    ...routingOptions(settings),
    system: systemPrompt(settings),
    output: workflowSchema,
  });
  const context = new AgentContext();
  let prompt = wish;
  for (let corrections = 0; ; corrections++) {
    const { status, output, text } = await agent.run(prompt, { context, signal }).result;
    if (status === "aborted") return undefined;
    if (output === undefined) throw new AgentError("invalid_output", `The model declined: ${text}`);
    const fault = faultIn(output, settings);
    if (!fault || corrections === MOST_CORRECTIONS) return output as DraftDefinition;
    prompt = `That workflow was refused: ${fault}\nWrite all of it again, corrected.`;
  }
}

function systemPrompt(settings: Settings): string {
  const tools = new ToolRegistry();
  for (const tool of buildTools(settings)) tools.register(tool);
  return `${INSTRUCTIONS.draft}
Give the workflow and each step a short name. The workflow's input is an object. Use no step of the type "use".
Give every agent this as its model: ${JSON.stringify(settings.chains.model)}
The tools are: ${JSON.stringify(tools.list())}`;
}

function faultIn(definition: unknown, settings: Settings): string | undefined {
  try {
    buildWorkflow(definition, settings);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}
