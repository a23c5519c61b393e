// A provider's call may end in a later step than it began in, or never. A transcript shows it once, where it began.

import type { RunMetadata } from "./metadata.js";
import { type KeptProviderCall, type ReportedCall, updateCall } from "./provider-calls.js";

/** What is used of a transcript's message. */
interface Message extends RunMetadata {
  providerCalls?: ReportedCall[];
  begunCalls?: KeptProviderCall[];
}

/** Sets `begunCalls` on the steps. `openStatus` is for the calls that the last run has not ended. */
export function addBegunCalls(messages: Message[], openStatus: KeptProviderCall["status"]): void {
  const ofRun = new Map<string, KeptProviderCall>();
  const endRun = (status: KeptProviderCall["status"]) => {
    for (const call of ofRun.values()) {
      if (call.status === "running") call.status = status;
    }
    ofRun.clear();
  };
  for (const message of messages) {
    if (message.providerCalls) {
      message.begunCalls = [];
      for (const report of message.providerCalls) {
        const known = ofRun.get(report.id);
        const call = Object.assign(known ?? {}, updateCall(known, report));
        ofRun.set(call.id, call);
        if (!known) message.begunCalls.push(call);
      }
    }
    if (message.ending) endRun("interrupted");
  }
  endRun(openStatus);
}
