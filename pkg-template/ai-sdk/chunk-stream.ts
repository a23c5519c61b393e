// A reply as `useChat` reads it from a transport in the same page.

import type { AgentEvent, Run } from "../types/events.js";

export class ChunkStream {
  /** Of `never`, so that it fits the chunk type of any version of the AI SDK. */
  readonly stream: ReadableStream<never>;
  #controller: ReadableStreamDefaultController<never> | undefined;

  constructor(onCancel: () => void) {
    this.stream = new ReadableStream({
      start: (controller) => {
        this.#controller = controller;
      },
      cancel: () => {
        this.#controller = undefined;
        onCancel();
      },
    });
  }

  readonly send = (chunk: object): void => {
    this.#controller?.enqueue(chunk as never);
  };

  /** Never rejects: a failure of `writing` goes to the stream's reader. */
  closeAfter(writing: Promise<unknown>): Promise<void> {
    return writing.then(
      () => this.#controller?.close(),
      (error) => this.#controller?.error(error),
    );
  }
}

/** A run's failure is only its last event here, and is not thrown as well. */
export async function readEvents(run: Run, take: (event: AgentEvent) => void): Promise<void> {
  for await (const event of run) {
    take(event);
    if (event.type === "error") return;
  }
}
