// Which of a reply's sources, files and provider calls a client is shown. A stream and a history agree on them.
//
// An `undeclared` call is of a tool that was set through a model's `body`. Its program has not chosen to show such
// things, so the call is left out, and so are the private files and the passages that the provider found in that step.

import type { AgentEvent } from "../types/events.js";
import type { Source } from "../types/messages.js";
import type { FilePart } from "./content.js";
import { showFiles } from "./made-files.js";
import { ProviderCalls, type ShownProviderCall } from "./provider-calls.js";
import { type ShownSource, SourceList, showSource } from "./sources.js";
import { type ShownStep, splitSources } from "./transcript.js";

export interface FindingsWriter {
  /** A source of the step's turn, or of one of its calls. */
  source(source: ShownSource): void;
  /** The model made it. */
  file(file: FilePart): void;
  /** It replaces the earlier one of the same id, which may be of an earlier step or response. */
  providerCall(call: ShownProviderCall): void;
}

export interface StepFindings {
  /** A stream has these before the step's text, and the provider's after it. */
  hookSources: ShownSource[];
  providerSources: ShownSource[];
  files: FilePart[];
  providerCalls: ShownProviderCall[];
}

/** `earlier` has the sources of the reply's earlier steps. */
export function findingsOf(step: ShownStep, earlier: SourceList): StepFindings {
  const { providerCalls = [], begunCalls = [] } = step;
  const hidden = new Set(providerCalls.filter((call) => call.undeclared).map(({ id }) => id));
  const { ofHooks, ofProvider } = splitSources(step);
  const disclosed = hidden.size > 0 ? ofProvider.flatMap(linkOnly) : ofProvider;
  const [hookSources = [], providerSources = []] = earlier.addStep(ofHooks, disclosed);
  return {
    hookSources,
    providerSources,
    files: showFiles(step.files),
    providerCalls: begunCalls.filter(({ id }) => !hidden.has(id)),
  };
}

function linkOnly({ url, title }: Source): Source[] {
  return url && /^https?:\/\//i.test(url) ? [{ url, title }] : [];
}

/** Reads the events of one agent. */
export class LiveFindings {
  readonly #writer: FindingsWriter;
  readonly #calls: ProviderCalls;
  readonly #sources = new SourceList();
  #hasUndeclared = false;

  constructor(writer: FindingsWriter) {
    this.#writer = writer;
    this.#calls = new ProviderCalls((call) => writer.providerCall(call));
  }

  take(event: AgentEvent): void {
    switch (event.type) {
      case "provider_tool":
        if (event.undeclared) this.#hasUndeclared = true;
        else this.#calls.take(event);
        break;
      case "source":
        if (event.callId) this.#writer.source(showSource(event.source, event.callId));
        else this.#takeStepSource(event.source);
        break;
      case "file":
        for (const file of showFiles([event.file])) this.#writer.file(file);
        break;
      case "message":
        this.#hasUndeclared = false;
        this.#calls.keepAttempt();
        this.#sources.endStep();
        break;
    }
  }

  discardAttempt(): void {
    this.#hasUndeclared = false;
    this.#calls.discardAttempt();
  }

  end(isPaused: boolean): void {
    this.#calls.end(isPaused ? "waiting" : "interrupted");
  }

  /** A hook's sources come before any call of the provider's. */
  #takeStepSource(given: Source): void {
    for (const source of this.#hasUndeclared ? linkOnly(given) : [given]) {
      if (this.#sources.add(source)) this.#writer.source(showSource(source));
    }
  }
}
