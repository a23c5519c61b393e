import type { ErrorCode } from "../errors.js";
import type { FinishReason } from "./messages.js";

/** How a run ended. It is saved with the conversation. */
export interface RunEnding {
  /**
   * The status of the run's result, or `"failed"`. `"interrupted"` means that the run crashed, and that new input
   * came before anyone continued it.
   */
  status: "completed" | "max_steps" | "budget_exceeded" | "aborted" | "failed" | "interrupted";
  /** The code of the error, if the run failed. The error's message is not saved. */
  code?: ErrorCode;
  /** Why the run's last reply ended. A completed run with `"length"` has a reply that was cut off. */
  finishReason?: FinishReason;
  /** Set if a hook blocked the run's input. */
  blocked?: true;
}
