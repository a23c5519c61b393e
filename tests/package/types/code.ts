import { Agent, type Tool, ToolRegistry, tool } from "agentfold";
import { codeTool } from "agentfold/code";
import { z } from "zod";
import { expectType } from "./expect-type.js";
import { type Billing, forBilling, forUser, model, type User } from "./with-types/app.js";

const parameters = z.object({ city: z.string() });
const weather = tool({ name: "weather", description: "", parameters, execute: ({ city }) => city });
const greet = forUser.tool({
  name: "greet",
  description: "",
  parameters: {},
  execute: (_, { deps }) => deps.user,
});
const bill = forBilling.tool({
  name: "bill",
  description: "",
  parameters: {},
  execute: (_, { deps }) => deps,
});

const plain = codeTool({ tools: [weather], limits: { cpuMs: 100, calls: undefined } });
expectType(plain).toBe<Tool<{ code: string }>>();
new Agent({ model, tools: [{ ...plain, needsApproval: true }, codeTool({ tools: new ToolRegistry() })] });
new forBilling.Agent({ model, tools: [plain] });
// @ts-expect-error: there is no such limit
codeTool({ tools: [], limits: { timeoutMs: 100 } });

expectType(codeTool({ tools: [] })).toBe<Tool<{ code: string }>>();
expectType(codeTool({ tools: new ToolRegistry() })).toBe<Tool<{ code: string }>>();

// It needs the deps of its tools.
export const forBoth = codeTool({ tools: [bill, greet, weather] });
expectType(forBoth).toBe<Tool<{ code: string }, Billing & User>>();
new forUser.Agent({ model, tools: [codeTool({ tools: [weather, greet] })] });
// @ts-expect-error: its runs have no user
new forBilling.Agent({ model, tools: [codeTool({ tools: [weather, greet] })] });
// @ts-expect-error: its runs have no user
new forBilling.Agent({ model, tools: [codeTool({ tools: [bill, greet] })] });
// @ts-expect-error: its runs have no user
new forBilling.Agent({ model, tools: [codeTool({ tools: new forUser.ToolRegistry() })] });
