/** A call that waits for a decision or a result. */
export interface Pending {
  /** The key for `resume`'s `decisions` or `results`. It is opaque, and works once. */
  id: string;
  callId: string;
  kind: "approval" | "result";
  /** The tool's name. */
  name: string;
  args: unknown;
}
