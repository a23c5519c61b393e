/** A tool call that is waiting for your approval, or for you to supply its result. */
export interface Pending {
  /** The key to use in the `decisions` or `results` of `resume`. Each id can be used once. */
  id: string;
  /** The id of the tool call. */
  callId: string;
  /** Answer an `"approval"` in `decisions`, and a `"result"` in `results`. */
  kind: "approval" | "result";
  /** The tool's name. */
  name: string;
  args: unknown;
  /** The scopes that are missing from the tool's `allowScopes`, if that is why the call needs approval. */
  scopes?: string[];
}
