// What the other files share. A project that emits declarations can export each of these.

import { withTypes } from "agentfold";
import { z } from "zod";

export interface User {
  user: string;
}
export interface Database {
  query(sql: string): Promise<number>;
}
export interface Deps extends User {
  database: Database;
}
export interface Billing {
  account: number;
}

export declare const deps: Deps;
export const model = "large";
export const named = { name: "orders", description: "Orders", parameters: z.object({ year: z.number() }) };
export const asTool = { name: "helper", description: "Helps" };
export const Score = z.object({ score: z.number() });

export const { Agent, tool, ToolRegistry } = withTypes<Deps>();
export const forUser = withTypes<User>();
export const forBilling = withTypes<Billing>();
export const forNone = withTypes();

export const orders = tool({ ...named, execute: (_, { deps }) => deps.database.query(deps.user) });
export const greet = forUser.tool({ ...named, execute: (_, { deps }) => deps.user });
export const charge = forBilling.tool({ ...named, execute: (_, { deps }) => deps.account });
export const registry = new ToolRegistry().register(orders);
export const agent = new Agent({ model, tools: [orders] });
export const grader = new Agent({ model, output: Score });
export const greeter = new forUser.Agent({ model });
export const biller = new forBilling.Agent({ model });
export const simple = new forNone.Agent({ model });
export const run = grader.run("Hi", { deps });
