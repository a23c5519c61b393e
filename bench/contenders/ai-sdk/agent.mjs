import { isStepCount, ToolLoopAgent, tool } from "ai";
import * as z from "zod";
import { SYSTEM, WORK } from "../settings.mjs";

// The AI SDK validates arguments only against a schema library's schema.
const inputSchema = z.object({
  text: z.string(),
  rows: z.array(z.object({ id: z.number(), name: z.string() })),
});

export function createWith(model, { execute, maxSteps }) {
  const agent = new ToolLoopAgent({
    model,
    instructions: SYSTEM,
    tools: { [WORK.name]: tool({ description: WORK.description, inputSchema, execute }) },
    stopWhen: isStepCount(maxSteps),
    maxRetries: 0,
    telemetry: { isEnabled: false },
  });
  return async ({ messages, onText }) => {
    const { fullStream } = await agent.stream({ messages });
    for await (const part of fullStream) {
      if (part.type === "text-delta") onText(part.text);
      else if (part.type === "error") throw part.error;
    }
  };
}
