import { pause } from "../pause.js";

const FIRST_PAUSE_MS = 4;
const LONGEST_PAUSE_MS = 200;

/** Calls `attempt` until it gives something. The pauses are random, so that two contenders fall out of step. */
export async function retry<Result>(attempt: () => Promise<Result | undefined>): Promise<Result> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    const result = await attempt();
    if (result !== undefined) return result;
    await pause(pauseMs * (0.5 + Math.random()));
  }
}
