// A reply's labels go on the page's message, so that a chat which starts from saved messages has them again.

import type { AgentContext } from "../context.js";
import type { AgentEvent } from "../types/events.js";

interface Note {
  scopes?: string[];
  /** Those that the provider's tools may have added to a step that is not complete. */
  possibleScopes?: string[];
}

export class LabelNotes {
  readonly #write: (note: Note) => void;
  #scopeCount = 0;
  #hasPossibleScopes = false;

  /** `write` merges a note into the message's metadata. */
  constructor(write: (note: Note) => void) {
    this.#write = write;
  }

  /** A step's labels come ahead of its text, since the user may stop the reply and keep that text. */
  take(event: AgentEvent, context: AgentContext): void {
    if (event.type === "step_start") {
      this.#noteScopes(event.scopes);
      this.#notePossibleScopes(event.providerToolScopes);
    } else if (event.type === "message") {
      this.#noteScopes(event.message.scopes);
      this.#notePossibleScopes();
    } else if (event.type === "tool_result") {
      this.#noteScopes(context.scopes);
    }
  }

  #noteScopes(scopes: string[] = []): void {
    if (scopes.length <= this.#scopeCount) return;
    this.#scopeCount = scopes.length;
    this.#write({ scopes });
  }

  #notePossibleScopes(possibleScopes: string[] = []): void {
    if (possibleScopes.length === 0 && !this.#hasPossibleScopes) return;
    this.#hasPossibleScopes = possibleScopes.length > 0;
    this.#write({ possibleScopes });
  }
}

export function notedLabels(metadata: unknown): string[] {
  const { scopes, possibleScopes }: Note = Object(metadata);
  return [scopes ?? [], possibleScopes ?? []].flat();
}
