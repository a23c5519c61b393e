import { Agent, tool } from "agentfold";
import { evaluate } from "./calculator/evaluate.mjs";

const form = document.querySelector("form");
const transcript = document.querySelector("#transcript");
const outcome = document.querySelector("#outcome");

const calculator = tool({
  name: "calculator",
  description: "Evaluates an arithmetic expression",
  parameters: { expression: { type: "string", required: true } },
  execute: ({ expression }) => evaluate(expression),
});

async function ask({ baseURL, model, apiKey, question }) {
  const agent = new Agent({
    model: { protocol: "openai-compat", baseURL, model, apiKey },
    tools: [calculator],
  });
  const run = agent.run(question);
  form.elements.stop.onclick = () => run.abort();
  // `append` makes text nodes, so nothing that a model writes is read as HTML.
  for await (const event of run) transcript.append(describe(event));
  return run.result;
}

function describe(event) {
  switch (event.type) {
    case "text_delta":
      return event.content;
    case "message":
      return event.content ? "\n" : "";
    case "tool_call":
      return `${event.name}(${JSON.stringify(event.args)})\n`;
    case "tool_result":
      return `→ ${event.result}\n`;
    case "retry":
      return `\nTrying again after: ${event.error.message}\n`;
    default:
      return "";
  }
}

function setRunning(isRunning) {
  form.elements.run.disabled = isRunning;
  form.elements.stop.disabled = !isRunning;
}

form.addEventListener("submit", async () => {
  transcript.textContent = "";
  outcome.textContent = "Running…";
  setRunning(true);
  try {
    const { status, usage } = await ask(Object.fromEntries(new FormData(form)));
    outcome.textContent = `${status}, ${usage.input + usage.output} tokens`;
  } catch (error) {
    outcome.textContent = `${error.code}: ${error.message}`;
  } finally {
    setRunning(false);
  }
});
