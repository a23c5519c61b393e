import type { MemoryDocument } from "agentfold/memory";
import { MEMORY_TOOLS } from "../../agent/memory-tools";
import { labelsIn } from "../../state/memory/documents";
import { changeMemory, settings } from "../../state/settings";
import { Checkbox, Labels } from "../controls";

const TOOL_HINTS = {
  [MEMORY_TOOLS.search]: "Lets the model search when it chooses to.",
  [MEMORY_TOOLS.remember]: "Lets it save a note, which gets the labels of the conversation.",
  [MEMORY_TOOLS.forget]: "Lets it delete a note, but never a file.",
};

export function AgentAccess({ documents }: { documents: MemoryDocument[] }) {
  const { recalls, tools, readScopes } = settings.value.memory;
  const labels = [...new Set([...labelsIn(documents), ...readScopes])].sort();
  return (
    <>
      <h2>What the agent may do</h2>
      <ul class="card tool-list switches">
        <li>
          <Checkbox checked={recalls} onChange={(isOn) => changeMemory({ recalls: isOn })}>
            <code>recall</code>
          </Checkbox>
          <p class="hint">Searches for each of your messages, and shows the model the best passages.</p>
        </li>
        {Object.entries(TOOL_HINTS).map(([name, hint]) => (
          <li key={name}>
            <Checkbox
              checked={tools.includes(name)}
              onChange={(isOn) => changeMemory({ tools: switched(tools, name, isOn) })}
            >
              <code>{name}</code>
            </Checkbox>
            <p class="hint">{hint}</p>
          </li>
        ))}
      </ul>
      {labels.length > 0 && (
        <fieldset class="readable">
          <legend>Labels that it may read</legend>
          <div class="row">
            {labels.map((label) => (
              <Checkbox
                key={label}
                checked={readScopes.includes(label)}
                onChange={(isOn) => changeMemory({ readScopes: switched(readScopes, label, isOn) })}
              >
                <Labels scopes={[label]} />
              </Checkbox>
            ))}
          </div>
          <p class="hint">
            It may also read the labels that a conversation already holds. What it reads goes only to a model
            that is cleared for it.
          </p>
        </fieldset>
      )}
    </>
  );
}

function switched(names: string[], name: string, isOn: boolean): string[] {
  const others = names.filter((other) => other !== name);
  return isOn ? [...others, name] : others;
}
