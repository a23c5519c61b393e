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

export function citedSources({ id, sources = [] }: { id: string; sources?: Source[] }): ShownSource[] {
  return sources.map((source) => showSource(source, id));
}

/** The sources that the steps of one reply have given, so that none is listed twice. Those of calls are apart. */
export class SourceList {
  readonly #earlier = new Map<string, { source: Source; step: number }[]>();
  #step = 0;

  /** Gives `false` for a repeat. */
  add(source: Source): boolean {
    const address = source.url ?? source.id;
    if (address === undefined) return true;
    const atAddress = this.#earlier.get(address) ?? [];
    const same = atAddress.filter((known) => source.id === undefined || known.source.id === source.id);
    // A hook may give several passages of one document at once.
    const isNew = same.every((known) => known.step === this.#step && isOtherPassage(source, known.source));
    if (isNew) this.#earlier.set(address, [...atAddress, { source, step: this.#step }]);
    return isNew;
  }

  endStep(): void {
    this.#step++;
  }

  /** Gives those of each of a whole step's lists that are new. */
  addStep(...lists: Source[][]): ShownSource[][] {
    const added = lists.map((sources) => sources.filter((source) => this.add(source)));
    this.endStep();
    return added.map((sources) => sources.map((source) => showSource(source)));
  }
}

function isOtherPassage({ title, text }: Source, known: Source): boolean {
  return title === known.title && text !== undefined && text !== known.text;
}

function isWebAddress(url: string): boolean {
  try {
    return /^https?:$/.test(new URL(url, "https://page.invalid").protocol);
  } catch {
    return false;
  }
}
