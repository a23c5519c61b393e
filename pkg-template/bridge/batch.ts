// Reads the events of one poll, as src/js/batch.rs writes them.

/** An event as the core writes it. */
export interface CoreEvent {
  type: string;
  [field: string]: unknown;
}

export function readBatch(batch: string, take: (event: CoreEvent) => void): void {
  const end = batch.indexOf("\0");
  if (end >= 0) take(readDelta(batch, end + 1));
  if (end !== 0) JSON.parse(end < 0 ? batch : batch.slice(0, end)).forEach(take);
}

function readDelta(batch: string, kindAt: number): CoreEvent {
  const idAt = kindAt + 2;
  const nameAt = batch.indexOf("\0", idAt) + 1;
  const editsAt = batch.indexOf("\0", nameAt) + 1;
  const contentAt = batch.indexOf("\0", editsAt) + 1;
  const kind = batch[kindAt];
  const content = batch.slice(contentAt);
  const event: CoreEvent =
    kind === "a"
      ? {
          type: "tool_args_delta",
          id: batch.slice(idAt, nameAt - 1),
          name: batch.slice(nameAt, editsAt - 1),
          content,
        }
      : { type: kind === "t" ? "text_delta" : "reasoning_delta", content };
  if (contentAt > editsAt + 1) event.partial = JSON.parse(batch.slice(editsAt, contentAt - 1));
  return event;
}
