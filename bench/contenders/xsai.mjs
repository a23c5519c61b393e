// `rawTool` is xsai's lightest form. It does not validate arguments.

import { streamText } from "@xsai/stream-text";
import { rawTool } from "@xsai/tool";
import { API_KEY, MODEL, SYSTEM, WORK } from "./settings.mjs";

export function create({ baseURL, execute, maxSteps }) {
  const tools = [rawTool({ ...WORK, execute })];
  return async ({ messages, onText }) => {
    const { fullStream } = streamText({
      baseURL,
      apiKey: API_KEY,
      model: MODEL,
      tools,
      maxSteps,
      messages: [{ role: "system", content: SYSTEM }, ...messages],
    });
    for await (const event of fullStream) {
      if (event.type === "text-delta") onText(event.text);
    }
  };
}
