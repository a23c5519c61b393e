import { Agent, tool } from "agentfold";
import { evaluate } from "./evaluate.mjs";

const calculator = tool({
  name: "calculator",
  description: "Evaluates an arithmetic expression with + - * / % ^ and parentheses.",
  parameters: {
    type: "object",
    properties: { expression: { type: "string" } },
    required: ["expression"],
  },
  // What this throws goes back to the model, which can then correct its call.
  execute: ({ expression }) => evaluate(expression),
});

/** Asks `model` a question, prints each tool call and result as it happens, and gives the model's reply. */
export async function ask(model, question) {
  const agent = new Agent({ model, system: "Use the calculator for all arithmetic.", tools: [calculator] });
  const run = agent.run(question);

  for await (const event of run) {
    if (event.type === "tool_call") console.log(`Tool call: ${event.name}(${JSON.stringify(event.args)})`);
    if (event.type === "tool_result")
      console.log(`Tool ${event.isError ? "error" : "result"}: ${event.result}`);
  }

  const { status, text } = await run.result;
  if (status !== "completed") throw new Error(`The run stopped without an answer: ${status}.`);
  if (text.trim() === "") throw new Error("The model's reply was empty.");
  return text;
}
