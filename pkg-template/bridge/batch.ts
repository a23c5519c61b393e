// Reads the events of one poll, as src/js/batch.rs writes them.

/** An event as the core writes it. */
export interface CoreEvent {
  type: string;
  [field: string]: unknown;
}

export function readBatch(batch: string): CoreEvent[] {
  const end = batch.indexOf("\0");
  if (end < 0) return JSON.parse(batch);
  const delta = readDelta(batch, end + 1);
  return end === 0 ? [delta] : [delta, ...JSON.parse(batch.slice(0, end))];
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
