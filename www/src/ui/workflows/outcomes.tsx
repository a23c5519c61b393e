// What a step, or the whole workflow, received and gave in the latest run.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Pass } from "../../state/workflows/passes";
import type { StepOutcome } from "../../state/workflows/tasks";
import { Code } from "../controls";
import { formatCount, formatValue } from "../format";
import { Picker } from "./inputs";
import { STATE_NAMES, StateBadge } from "./state-badge";

const LONGEST_SHOWN = 20_000;

/** Shows the latest, until the user picks another item or round. */
export function Passes({ passes }: { passes: Pass[] }) {
  const [picked, setPicked] = useState<string>();
  const pass =
    passes.find(({ numbers }) => numbers === picked) ?? passes.findLast(isWorthSeeing) ?? passes.at(-1);
  if (!pass) return null;
  const options = Object.fromEntries(
    passes.map(({ numbers, state }) => [numbers, `${numbers} ${STATE_NAMES[state]}`]),
  );
  return (
    <OutcomeView outcome={pass}>
      {passes.length > 1 && (
        <Picker label="Item or round" value={pass.numbers} options={options} onChange={setPicked} />
      )}
    </OutcomeView>
  );
}

export function OutcomeView({ outcome, children }: { outcome: StepOutcome; children?: ComponentChildren }) {
  return (
    <section class="outcome" aria-label="Latest run">
      <h3>
        Latest run <StateBadge outcomes={[outcome]} />
      </h3>
      {children}
      {outcome.note && <p class={outcome.state === "failed" ? "error plain" : "plain"}>{outcome.note}</p>}
      <Value caption="Received" value={outcome.input} />
      <Value caption={outcome.state === "done" ? "Gave" : "So far"} value={outcome.output} />
    </section>
  );
}

function Value({ caption, value }: { caption: string; value: unknown }) {
  if (value === undefined) return null;
  const text = formatValue(value);
  const rest = text.length - LONGEST_SHOWN;
  return (
    <figure aria-label={caption}>
      <figcaption class="hint">{caption}</figcaption>
      <Code>
        {rest > 0 ? `${text.slice(0, LONGEST_SHOWN)}\n… and ${formatCount(rest)} more characters` : text}
      </Code>
    </figure>
  );
}

function isWorthSeeing({ state }: Pass): boolean {
  return state === "failed" || state === "running";
}
