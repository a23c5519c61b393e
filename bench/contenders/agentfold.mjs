import { Agent, tool } from "agentfold";
import { API_KEY, MODEL, SYSTEM, WORK } from "./settings.mjs";

export function create({ protocol, baseURL, execute, maxSteps }) {
  const agent = new Agent({
    model: { protocol, model: MODEL, baseURL, apiKey: API_KEY },
    system: SYSTEM,
    tools: [tool({ ...WORK, execute })],
    maxSteps,
    retry: { attempts: 1 },
  });
  return async ({ messages, onText, onPartial }) => {
    const run = agent.run(messages, { partials: Boolean(onPartial) });
    for await (const event of run) {
      if (event.type === "text_delta") onText(event.content);
      else if (event.type === "tool_args_delta") onPartial?.(event.partial);
    }
  };
}
