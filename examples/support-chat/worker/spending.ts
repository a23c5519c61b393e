import { DurableObject } from "cloudflare:workers";
import type { Env } from "./env";

/** In dollars, for each user. A day ends at midnight UTC. */
export const DAILY_CAP = 0.5;

/** What one user has spent today, in all their conversations. */
export class Spending extends DurableObject<Env> {
  readonly #sql = this.ctx.storage.sql;

  constructor(state: DurableObjectState, env: Env) {
    super(state, env);
    this.#sql.exec("CREATE TABLE IF NOT EXISTS charges (id TEXT PRIMARY KEY, day TEXT, cost REAL)");
  }

  charge(id: string, cost: number): void {
    this.#sql.exec("DELETE FROM charges WHERE day < date()");
    this.#sql.exec("INSERT OR IGNORE INTO charges VALUES (?, date(), ?)", id, cost);
  }

  leftToday(): number {
    const query = "SELECT total(cost) AS spent FROM charges WHERE day = date()";
    const { spent } = this.#sql.exec<{ spent: number }>(query).one();
    return Math.max(DAILY_CAP - spent, 0);
  }
}

export function spendingOf(owner: string, env: Env): DurableObjectStub<Spending> {
  return env.SPENDING.getByName(owner);
}
