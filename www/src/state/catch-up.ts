// A tab that is hidden or frozen can miss what other tabs do. This brings it up to date, and says so.

import { chat, conversationId, wasDeleted } from "./chat";
import { problem } from "./problem";
import { forgetRuns } from "./timeline";

const CHANGED = "Another tab had changed this conversation";

export const DELETED = {
  title: "This conversation was deleted in another tab",
  advice: "A message that you send now starts a new one.",
};

/** Gives whether the tab was behind. `advice` says what that means for the action at hand. */
export async function catchUp(advice: string): Promise<boolean> {
  problem.value = undefined;
  const wasBehind = (await chat.value?.refresh()) ?? false;
  if (wasBehind) problem.value = wasDeleted.value ? DELETED : { title: CHANGED, advice };
  return wasBehind;
}

wasDeleted.subscribe((isGone) => {
  if (!isGone) return;
  problem.value = DELETED;
  forgetRuns(conversationId.value ?? "");
});
