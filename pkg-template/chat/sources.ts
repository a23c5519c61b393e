// Sources as a client gets them.

import type { Source } from "../types/messages.js";

export interface ShownSource extends Source {
  /** The call that cited it. */
  toolCallId?: string;
}

/** A tool may cite whatever a page says, and a UI makes a link of it. So only a web address is passed on. */
export function showSource({ url, ...source }: Source, toolCallId?: string): ShownSource {
  return { ...source, url: url && isWebAddress(url) ? url : undefined, toolCallId };
}

function isWebAddress(url: string): boolean {
  try {
    return /^https?:$/.test(new URL(url, "https://page.invalid").protocol);
  } catch {
    return false;
  }
}
