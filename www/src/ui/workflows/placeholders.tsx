// Tells what a step's fields can read.

import { isRecord } from "../../state/repair";

const MOST_LISTED = 24;

/** `given` is the step's input in the latest run, if that is known. */
export function Placeholders({ given }: { given: unknown }) {
  const known = pathsIn(given, "input").slice(0, MOST_LISTED);
  return (
    <>
      <p class="hint">
        Write <code>{"{{input}}"}</code> for the step's input, <code>{"{{input.name}}"}</code> for one of its
        fields, and <code>{"{{input.name?}}"}</code> if that may be missing. Within For each, the input is the
        item.
      </p>
      {known.length > 0 && (
        <div class="placeholders row">
          <span class="hint">In the latest run, it had:</span>
          {known.map((path) => (
            <code key={path} class="chip">{`{{${path}}}`}</code>
          ))}
        </div>
      )}
    </>
  );
}

function pathsIn(value: unknown, path: string): string[] {
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const own = /^\w+$/.test(key) ? `${path}.${key}` : `${path}["${key}"]`;
    return isRecord(inner) ? pathsIn(inner, own) : [own];
  });
}
