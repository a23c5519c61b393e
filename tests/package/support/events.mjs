// Reads a run's events.

/** Every event of a run that does not fail. `onEvent` sees each as it comes. */
export async function collect(run, onEvent) {
  const events = [];
  for await (const event of run) {
    events.push(event);
    await onEvent?.(event);
  }
  return events;
}

/** The events of a run that must fail, and what its iterator threw. */
export async function collectFailure(run) {
  const events = [];
  try {
    for await (const event of run) events.push(event);
  } catch (error) {
    return { events, error };
  }
  throw new Error(`The run did not fail: it ended as ${events.at(-1).result.status}.`);
}

export function typesOf(events) {
  return events.map((event) => event.type);
}

export function ofType(events, type) {
  return events.filter((event) => event.type === type);
}

/** The text of each `text_delta`. */
export function deltasOf(events) {
  return ofType(events, "text_delta").map(({ content }) => content);
}
