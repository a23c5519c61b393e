import type { Spending } from "./spending";

/** The bindings in wrangler.json, and your secrets. */
export interface Env {
  CONVERSATIONS: DurableObjectNamespace;
  SPENDING: DurableObjectNamespace<Spending>;
  ANTHROPIC_API_KEY?: string;
}
