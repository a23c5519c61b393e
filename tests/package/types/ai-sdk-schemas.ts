import { Agent, tool } from "agentfold";
import { testModel } from "agentfold/testing";
import { jsonSchema } from "ai";
import { expectType } from "./expect-type.js";

const place = jsonSchema<{ city: string }>({ type: "object" });
const agent = new Agent({ model: testModel([]), output: place });

tool({
  name: "weather",
  description: "Current weather",
  parameters: place,
  scope: ["pii", "location"],
  async execute({ city }, { scopes }) {
    expectType(city).toBe<string>();
    const { output } = await agent.run(city, { scope: scopes }).result;
    expectType(output).toBe<{ city: string } | undefined>();
  },
});
